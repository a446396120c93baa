"""Plays one grid on someone's code, as a usage says, and keeps it in their own form."""

import copy
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from ..._adapters.base import call_timed
from ..._core.game import Game
from ..._core.grid import Cells, Size
from ..._system.errors import Unsupported
from ..loading.candidates import own_classes
from ..loading.saved_globals import reset_globals
from ..loading.script import script_of
from ..loading.stand_ins import BeganToPlay, setting_up
from .arguments import (
    COPY,
    EMPTY,
    GENERATIONS,
    GRID,
    SPARE,
    Arguments,
    Call,
    parameters_of,
    value_of,
)
from .forms import Point, shares_rows, size_of_grid
from .grid_places import MODULE, OBJECT, RESULT, Roots, put_at, value_at
from .usage import Usage

SWITCH_NAME = re.compile(r"(?P<off>pause|stop)|run|start|play|active", re.IGNORECASE)

_classes_of = cache(own_classes)


class Player:
    """Whatever their code raises comes straight through."""

    def __init__(self, usage: Usage, cells: Cells, game: Game, corner: Point = (0, 0)) -> None:
        """Makes the object and the arguments. `cells` includes any ring."""
        self._usage, self._script = usage, script_of(usage.project)
        self._cells, self._game, self._corner = cells, game, corner
        self.size = Size.of(cells)
        self.form = usage.form.with_classes(_classes_of(self._script))
        module = self._script.module_at(usage.definition.file)
        reset_globals(self._script)
        self.roots: Roots = {MODULE: module}
        function = usage.definition.find(self._script)
        if usage.method:
            self.roots[OBJECT] = (
                value_at(self._script.modules, usage.own_object)
                if usage.own_object
                else self._construct(function, usage.construction)
            )
            function = getattr(self.roots[OBJECT], usage.method)
        if usage.preparation:
            with suppress(BeganToPlay), setting_up():
                getattr(self.roots.get(OBJECT, module), usage.preparation)()
        objects = [value for value in vars(module).values() if self._script.owns(type(value))]
        for owner in (*self.roots.values(), *objects):
            _switch_on(owner)
        self._call = _caller(function, usage.arguments)
        self.roots |= self._values(usage.arguments)
        self.takes_generations = usage.takes_generations
        self._spares = [
            (name, role) for name, role in usage.arguments if role in (SPARE, COPY, EMPTY)
        ]

    def load(self) -> None:
        """Puts the cells where the code looks for them."""
        usage, form = self._usage, self.form
        if usage.copied_to:
            put_at(self.roots, usage.copied_to, form.build(self._cells))
        if len(usage.source) == 1:
            return  # they were made as an argument
        own = value_at(self.roots, usage.source)
        own_size = None if form.is_sparse else size_of_grid(own)
        is_usable = form.key is not None or not shares_rows(own)  # else the form says if it shares
        was_told_size = usage.source[0] != MODULE and usage.is_told_size
        if own_size == self.size and is_usable and not _is_immutable(own):
            form.write_into(own, self._cells)
        elif own_size not in (None, self.size) and (form.key is not None or was_told_size):
            raise Unsupported(f"its own grid is {own_size}, and not {self.size}")
        else:
            grid = form.build(self._cells, self._corner)
            is_array = isinstance(own, np.ndarray) and isinstance(grid, np.ndarray)
            put_at(self.roots, usage.source, np.asarray(grid, own.dtype) if is_array else grid)

    def reload(self, cells: Cells, corner: Point = (0, 0)) -> None:
        """Other cells, in the same object."""
        self._cells, self._corner = cells, corner
        self.size = Size.of(cells)
        if len(self._usage.source) == 1:
            self.roots |= self._values(self._usage.arguments)
        self.load()

    def call(self) -> None:
        result = self._call(self.roots)
        # Work that was put off is theirs too, so it is done now, on the stopwatch.
        if self.form.is_sparse and isinstance(result, Iterator):
            result = call_timed(list, result)
        elif hasattr(type(result), "block_until_ready"):  # JAX
            result = call_timed(result.block_until_ready)
        self.roots[RESULT] = result

    def advance(self, generations: int) -> None:
        counters = [name for name, role in self._usage.arguments if role == GENERATIONS]
        self.roots |= dict.fromkeys(counters, generations)
        for _ in range(min(generations, 1) if counters else generations):
            self._step()

    def _step(self) -> None:
        """One call, whose answer is then put where the next one will look for it."""
        self.call()
        source, answer = self._usage.source, self._usage.answer
        if answer != source:
            grid = value_at(self.roots, answer)
            if answer_form := self._usage.answer_form:
                cells = answer_form.with_classes(_classes_of(self._script)).read(grid, self.size)
                grid = self.form.build(cells)
            # They keep a grid of their own to answer in, so whoever calls them must copy from it.
            is_kept = len(answer) > 1 and answer[0] != RESULT
            put_at(self.roots, source, copy.deepcopy(grid) if is_kept else grid)
        for name, role in self._spares:
            self.roots[name] = copy.deepcopy(self.grid) if role == COPY else self._value(role)

    @property
    def grid(self) -> Any:
        return value_at(self.roots, self._usage.source)

    def _construct(self, kind: Any, arguments: Arguments | None) -> object:
        """Without arguments the object stays blank, for a method that needs nothing from it."""
        instance = object.__new__(kind) if kind.__new__ is object.__new__ else kind.__new__(kind)
        if arguments is not None:
            initialise = _caller(instance.__init__, arguments)
            with suppress(BeganToPlay), setting_up():  # some begin to play as soon as they are made
                initialise(self._values(arguments))
        return instance

    def _values(self, arguments: Arguments) -> Roots:
        return {name: self._value(role) for name, role in arguments}

    def _value(self, role: str | Call) -> object:
        if isinstance(role, Call):
            return self._construct(role.definition.find(self._script), role.arguments)
        if role in (GRID, COPY, SPARE):
            cells = np.zeros_like(self._cells) if role == SPARE else self._cells
            return self.form.build(cells, self._corner)
        inside = self._cells[1:-1, 1:-1] if self._usage.sizes_omit_ring else self._cells
        return value_of(role, inside, self._game)


def _caller(function: Callable[..., Any], arguments: Arguments) -> Callable[[Roots], Any]:
    """Arguments go by position until one is left out, and by name from there on."""
    names, positional = [name for name, _ in arguments], []
    for name, parameter in zip(names, parameters_of(function), strict=False):
        if name != parameter.name or parameter.kind is parameter.KEYWORD_ONLY:
            break
        positional.append(name)
    named = names[len(positional) :]

    def call(values: Roots) -> Any:
        keywords = {name: values[name] for name in named}
        return call_timed(function, *[values[name] for name in positional], **keywords)

    return call


def _switch_on(owner: object) -> None:
    """A game often does nothing until someone has pressed Start."""
    for name, value in getattr(owner, "__dict__", {}).items():
        if isinstance(value, bool) and (switch := SWITCH_NAME.search(name)):
            vars(owner)[name] = not switch["off"]


def _is_immutable(grid: Any) -> bool:
    return isinstance(grid, list | tuple) and isinstance(grid[0], str | tuple)
