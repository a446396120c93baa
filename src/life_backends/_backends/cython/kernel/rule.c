/* Compilation of a rule's lookup table into the terms that adder.h and isotropic.h evaluate. */
#include "engine.h"

/* The bit of each cell of a 3x3 neighbourhood in an index of the lookup table. */
enum { NW = 256, N = 128, NE = 64, W = 32, CELL = 16, E = 8, SW = 4, S = 2, SE = 1 };

/* Convert a truth table of three variables, in place, to the coefficients of an XOR of ANDs (the
 * Moebius transform). */
static void to_terms(uint16_t values[8]) {
    for (int bit = 1; bit < 8; bit *= 2)
        for (int i = 0; i < 8; i++)
            if (i & bit) values[i] ^= values[i ^ bit];
}

/* Set the terms and the circuit of a Life-like rule from its birth and survival counts. */
static void find_counting_terms(Rule *rule) {
    unsigned birth = rule->birth, survival = rule->survival;
    /* Bit 0 is the next state of a dead cell, and bit 1 that of a live cell, whose total
     * includes itself. */
    for (int total = 0; total < 8; total++)
        rule->terms[total] = (uint16_t)((birth >> total & 1) | (survival << 1 >> total & 1) << 1);
    /* The last term distinguishes a dead cell's total of 8 from 0, and a live cell's 9 from 1.
     * No live cell has a total of 0, so that entry is free to make a live cell's 8 come out
     * right. */
    unsigned nine_differs = (survival >> 8 ^ survival) & 1;
    rule->terms[8] = (uint16_t)(((birth >> 8 ^ birth) & 1) | nine_differs << 1);
    rule->terms[0] |= (uint16_t)(((survival >> 7 & 1) ^ nine_differs) << 1);
    to_terms(rule->terms);
    bool is_conway = birth == 1 << 3 && survival == (1 << 2 | 1 << 3);
    rule->circuit = is_conway ? CONWAY : rule->terms[8] ? NINE_TERMS : EIGHT_TERMS;
}

/* Set the terms of an isotropic rule, for each shape that the four side neighbours can form. The
 * kernel XORs the terms of every shape that a cell's neighbours contain, so each shape stores
 * only its difference from the shapes that it contains. */
static void find_corner_terms(Rule *rule, const uint8_t table[512]) {
    static const int sides[SIDE_SHAPES] = {0, N, N | W, N | S, N | S | W, N | S | W | E};
    for (int shape = 0; shape < SIDE_SHAPES; shape++) {
        uint16_t *terms = rule->corner_terms[shape];
        for (int i = 0; i < 32; i++) {
            int others = (i & 1) * CELL | (i >> 1 & 1) * NW | (i >> 2 & 1) * NE |
                (i >> 3 & 1) * SW | (i >> 4) * SE;
            terms[i / 4] |= (uint16_t)(table[sides[shape] | others] << i % 4);
        }
        to_terms(terms);
        /* Scale the table indices, so that the kernel needs no shift to form an address. */
        for (int i = 0; i < 8; i++) terms[i] *= sizeof(uint64_t);
        for (int part = 0; part < shape; part++)
            for (int i = 0; i < 8 && !(sides[part] & ~sides[shape]); i++)
                terms[i] ^= rule->corner_terms[part][i];
    }
    rule->circuit = ISOTROPIC;
}

Rule compile_rule(const uint8_t table[512]) {
    unsigned counts[2][2] = {{0}}; /* neighbour counts seen, by current state and next state */
    for (int i = 0; i < 512; i++)
        counts[!!(i & CELL)][table[i]] |= 1u << __builtin_popcount(i & ~CELL);
    Rule rule = {.birth = counts[0][1], .survival = counts[1][1], .has_b0 = table[0]};
    bool only_counts = !(counts[0][0] & counts[0][1]) && !(counts[1][0] & counts[1][1]);
    if (only_counts) find_counting_terms(&rule);
    else find_corner_terms(&rule, table);
    return rule;
}
