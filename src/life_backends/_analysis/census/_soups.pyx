# cython: language_level=3, freethreading_compatible=True
"""The bridge to the C in soups/, which plays without the GIL."""

import numpy as np

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from life_backends._backends.cython._engine cimport Kernel, Rule, best_kernel, compiled_rule


cdef extern from "soup.h" nogil:
    ctypedef struct Player:
        pass
    enum: OUT_OF_MEMORY

    Player *new_player(const Kernel *, const Rule *, const Rule *, int)
    void free_player(Player *)
    int play_soup(Player *, const uint8_t *, int, int, uint32_t, int *)
    const uint64_t *shapes_found(const Player *, size_t *)


def play_soups(const uint8_t[:, :, ::1] soups not None, table, glue_table, int most_generations):
    if not (0 < soups.shape[1] <= 256 and 0 < soups.shape[2] <= 32):
        raise ValueError("a soup has at most 256 cells a side")
    cdef Rule rule = compiled_rule(table), glue = compiled_rule(glue_table)
    cdef Player *player = new_player(best_kernel(), &rule, &glue, most_generations)
    if not player:
        raise MemoryError
    try:
        outcomes, ends = np.zeros((2, len(soups)), np.intc)
        play_each(player, soups, outcomes, ends)
        if <int>OUT_OF_MEMORY in outcomes:
            raise MemoryError
        return outcomes, ends, soups_by_shape(player)
    finally:
        free_player(player)


cdef play_each(Player *player, const uint8_t[:, :, ::1] soups, int[::1] outcomes, int[::1] ends):
    cdef Py_ssize_t number
    with nogil:
        for number in range(soups.shape[0]):
            outcomes[number] = play_soup(
                player, &soups[number, 0, 0], soups.shape[2], soups.shape[1], number, &ends[number]
            )


cdef dict soups_by_shape(const Player *player):
    cdef size_t words, place = 0
    cdef const uint64_t *shapes = shapes_found(player, &words)
    cdef dict found = {}
    while place < words:
        number, height = shapes[place] >> 32, <uint32_t>shapes[place]
        shape = (<const char *>&shapes[place + 1])[: height * sizeof(uint64_t)]
        if shape not in found:
            found[shape] = []
        (<list>found[shape]).append(number)
        place += 1 + height
    return found
