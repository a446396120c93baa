"""A picture in a frame, as `life run` prints it. The frame shows the whole grid."""

import re
from collections.abc import Iterator

from .. import comments
from ..pattern import Pattern
from ..source import Line, LineError, Source
from . import picture
from .lines import Body, StatedSize
from .marks import DEAD
from .rows_or_prose import FENCE, is_comment

EDGE = re.compile(r"[+┌╔┏╭└╚┗╰][-=─═━]+[+┐╗┓╮┘╝┛╯]")
SIDES = "|│║┃"


def recognises(source: Source) -> bool:
    lines = source.opening
    return any(
        EDGE.fullmatch(text) and lines.get(number + 1, " ")[0] in SIDES
        for number, text in lines.items()
    )


def read(source: Source, pattern: Pattern) -> None:
    def rows() -> Iterator[tuple[int, Line]]:
        return ((0, row) for row in _inside(source, pattern))

    _, first = next(rows())
    size = StatedSize([len(first.text), sum(1 for _ in rows())], [first.number - 1])
    blanks_are_gaps = any(DEAD.intersection(row.text) for _, row in rows())
    body = Body(rows, [], None if blanks_are_gaps else size)
    picture.read(body, pattern, is_cells=False, is_framed=True)


def _inside(source: Source, pattern: Pattern) -> Iterator[Line]:
    edges = width = 0
    for number, raw in source.lines():
        text = raw.strip()
        if EDGE.fullmatch(text):
            edges, width = edges + 1, len(text)
            if edges > 2:
                raise LineError(number, "a second frame begins here; give one picture")
        elif edges == 1:
            if len(text) != width or text[0] not in SIDES or text[-1] not in SIDES:
                raise LineError(number, "this row does not fit its frame; make it as wide")
            yield Line(number, text[1:-1])
        elif text and not FENCE.fullmatch(text):
            read_words = comments.read_comment if is_comment(text) else comments.read_prose
            read_words(Line(number, text), pattern)
    if edges == 1:
        raise LineError(number, "the frame is not closed; the file may have been cut short")
