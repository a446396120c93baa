"""Plays one grid on someone's code, as a usage says, and keeps it in their own form."""

import copy
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np

from ..._backends.foreign.base import call_timed
from ..._spec.game import Game
from ..._spec.grid import Cells, Size
from ..._system.errors import Unsupported
from ..loading.candidates import own_classes
from ..loading.script import Script, script_of
from ..loading.stand_ins import BeganToPlay, setting_up
from .arguments import (
    COPY,
    GRID,
    HEIGHT,
    SHAPE,
    SIZE,
    SPARE,
    Arguments,
    Call,
    parameters_of,
    value_of,
)
from .forms import Point, size_of_grid
from .grid_places import MODULE, OBJECT, RESULT, Roots, put_at, value_at
from .usage import Usage

SWITCH_NAME = re.compile(r"(?P<off>pause|stop)|run|start|play|active", re.IGNORECASE)

_classes_of = cache(own_classes)

Namespace = dict[str, Any]


class Player:
    """Whatever their code raises comes straight through."""

    def __init__(self, usage: Usage, cells: Cells, game: Game, corner: Point = (0, 0)) -> None:
        """Makes the object and the arguments. `cells` includes any ring."""
        self._usage, self._script = usage, script_of(usage.submission)
        self._cells, self._game, self._corner = cells, game, corner
        self.size = Size(*reversed(cells.shape))
        self.form = usage.form.with_classes(_classes_of(self._script))
        module = self._script.module_at(usage.definition.file)
        reset_globals(self._script)
        self.roots: Roots = {MODULE: module}
        function = usage.definition.find(self._script)
        if usage.method:
            self.roots[OBJECT] = self._construct(function, usage.construction)
            function = getattr(self.roots[OBJECT], usage.method)
        for owner in self.roots.values():
            _switch_on(owner)
        self._call = _caller(function, [name for name, _ in usage.arguments])
        self.roots |= self._values(usage.arguments)
        self._spares = [(name, role) for name, role in usage.arguments if role in (SPARE, COPY)]

    def load(self) -> None:
        """Puts the cells where the code looks for them."""
        usage, form = self._usage, self.form
        if usage.copied_to:
            put_at(self.roots, usage.copied_to, form.build(self._cells))
        if len(usage.source) == 1:
            return  # they were made as an argument
        own = value_at(self.roots, usage.source)
        own_size = None if form.is_sparse else size_of_grid(own)
        if own_size == self.size and not _is_immutable(own):
            form.write_into(own, self._cells)
        elif own_size not in (None, self.size) and (form.key is not None or self._was_told_size()):
            raise Unsupported(f"its own grid is {own_size}, and not {self.size}")
        else:
            grid = form.build(self._cells, self._corner)
            is_array = isinstance(own, np.ndarray) and isinstance(grid, np.ndarray)
            put_at(self.roots, usage.source, np.asarray(grid, own.dtype) if is_array else grid)

    def call(self) -> None:
        result = self._call(self.roots)
        # Work that was put off is theirs too, so it is done now, on the stopwatch.
        if _is_stream_of_points(result, self.form.is_sparse):
            result = call_timed(list, result)
        elif hasattr(type(result), "block_until_ready"):  # JAX
            result = call_timed(result.block_until_ready)
        self.roots[RESULT] = result

    def step(self) -> None:
        """One generation, whose answer is then put where the next one will look for it."""
        self.call()
        source, answer = self._usage.source, self._usage.answer
        if answer != source:
            grid = value_at(self.roots, answer)
            # They keep a grid of their own to answer in, so whoever calls them must copy from it.
            is_kept = len(answer) > 1 and answer[0] != RESULT
            put_at(self.roots, source, copy.deepcopy(grid) if is_kept else grid)
        for name, role in self._spares:
            self.roots[name] = self._value(role) if role == SPARE else copy.deepcopy(self.grid)

    @property
    def grid(self) -> Any:
        return value_at(self.roots, self._usage.source)

    def _was_told_size(self) -> bool:
        return self._usage.source[0] != MODULE and bool(
            {HEIGHT, SHAPE, SIZE} & set(self._usage.roles)
        )

    def _construct(self, kind: Any, arguments: Arguments | None) -> object:
        """Without arguments the object stays blank, for a method that needs nothing from it."""
        instance = object.__new__(kind) if kind.__new__ is object.__new__ else kind.__new__(kind)
        if arguments is not None:
            initialise = _caller(instance.__init__, [name for name, _ in arguments])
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


def _caller(function: Callable[..., Any], names: list[str]) -> Callable[[Roots], Any]:
    """Arguments go by position until one is left out, and by name from there on."""
    positional = []
    for name, parameter in zip(names, parameters_of(function), strict=False):
        if name != parameter.name or parameter.kind is parameter.KEYWORD_ONLY:
            break
        positional.append(name)
    return partial(_call, function, positional, names[len(positional) :])


def _call(
    function: Callable[..., Any], positional: list[str], named: list[str], values: Roots
) -> Any:
    keywords = {name: values[name] for name in named}
    return call_timed(function, *[values[name] for name in positional], **keywords)


def _switch_on(owner: object) -> None:
    """A game often does nothing until someone has pressed Start."""
    for name, value in getattr(owner, "__dict__", {}).items():
        if isinstance(value, bool) and (switch := SWITCH_NAME.search(name)):
            vars(owner)[name] = not switch["off"]


def _is_stream_of_points(result: object, is_sparse: bool) -> bool:
    return is_sparse and isinstance(result, Iterator)


def _is_immutable(grid: Any) -> bool:
    return isinstance(grid, list | tuple) and isinstance(grid[0], str | tuple)


def reset_globals(script: Script) -> None:
    """Puts them back as they were loaded, so that no try sees what another left. Objects too."""
    copies: dict[int, Any] = {}
    for namespace, as_loaded, grid_names in _as_loaded(script):
        for name in set(namespace) - set(as_loaded):
            del namespace[name]
        namespace.update(as_loaded)
        namespace.update({name: _copy_of_grid(as_loaded[name], copies) for name in grid_names})


@cache
def _as_loaded(script: Script) -> list[tuple[Namespace, Namespace, list[str]]]:
    """Each namespace, what it held at first, and the names of the grids in that."""
    modules = [vars(module) for module in script.modules.values()]
    objects = [
        vars(value)
        for namespace in modules
        for value in namespace.values()
        if script.owns(type(value)) and isinstance(getattr(value, "__dict__", None), dict)
    ]
    return [
        (namespace, dict(namespace), _grid_names(namespace, script))
        for namespace in (*modules, *objects)
    ]


def _grid_names(namespace: Namespace, script: Script) -> list[str]:
    """A grid of their own objects is left out, since those may refer to each other."""
    return [
        name
        for name, value in namespace.items()
        if not isinstance(value, dict) and size_of_grid(value)
        if not script.owns(type(value[0][0]))
    ]


def _copy_of_grid(grid: Any, copies: dict[int, Any]) -> Any:
    """Rows and grids that were one stay one. It is many times as quick as `deepcopy`."""

    def copy_once(value: Any) -> Any:
        if id(value) not in copies:
            copies[id(value)] = copy.copy(value)
        return copies[id(value)]

    if isinstance(grid, list) and id(grid) not in copies:
        copies[id(grid)] = [copy_once(row) for row in grid]
    return copy_once(grid)
