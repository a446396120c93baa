"""Reads run-length encoding, with Golly's extensions and the states of LifeHistory."""

import re

import numpy as np
import numpy.typing as npt

from .._spec.grid import LONGEST_SIDE, Box, require_within_limits
from .._spec.start import UNTILS, Goal
from .._system.errors import LifeError, quoted
from .canvas import Canvas, Integers
from .pattern import Pattern, deadly_state
from .source import Source

CHUNK = 1 << 16  # characters; the arrays made from one stay in the cache
MOST_DIGITS = 9
BAD_COUNT = rf"(?<![0-9])(0{{1,{MOST_DIGITS}}}[^0-9\s]|[0-9]{{{MOST_DIGITS + 1}}})"

HEADER_START = re.compile(r"(?i)(x|y|rule)\s*=")
HEADER_FIELD = re.compile(r"(?i)(?:^|[\s,;]|(?<=[0-9]))(x|y|rule)\s*=")
HEADERLESS_LINE = re.compile(r"(?i)[0-9boxyz.a$\s]*(?P<end>!.*)?")
COMMENT_LINE = re.compile(r"(?m)^[^\S\n]*#.*")
GOAL_COMMENT = re.compile(
    rf"#C Checkpoint of a run to generation (\d{{1,19}}), until ({'|'.join(UNTILS)})"
)


def recognises(source: Source) -> bool:
    return _first_line(source.opening) is not None


def _first_line(opening: list[str]) -> str | None:
    """The header, or else the body's first line. What stands above is a comment or a title."""
    lines = [line for line in opening if line[0] not in "#!"]
    body: list[str] = []
    for line in lines:
        if HEADER_START.match(line):
            return line
        if not (match := HEADERLESS_LINE.fullmatch(line)):
            if body or "$" in line:  # a faulty line of the body, and not a title to pass over
                body.append(line)
            continue
        body.append(line)
        if match["end"] and "$" in line:
            break
    # Without a header, only marks that no picture has can tell that this is RLE.
    text = "".join(body)
    marked = re.search(r"(?i)[0-9boa.]\$|\$[0-9boa.]*[boa]|[ob]\s*!", text)
    return body[0] if marked or re.fullmatch(r"(?=.*o)(?=.*[b1-9])[0-9bo]+", text) else None


def read(source: Source) -> Pattern:
    canvas = Canvas()
    pattern = Pattern(canvas)
    first, sides = _first_line(source.opening), {"x": 0, "y": 0}
    body_line, started = 0, False
    for line in map(str.strip, source.lines()):
        started = started or line == first
        if line.startswith("#"):
            _read_comment(line, pattern, source)
        elif started and HEADER_START.match(line):
            _read_header(line, sides, pattern, source)
        elif started and line:
            body_line = source.line
            break
    if body_line:
        _Body(source, canvas, pattern.has_history).read(body_line)
    elif any(sides.values()):
        raise LifeError("there is a header but no cells; the file may have been cut short")
    live = canvas.box or Box(0, 0, 0, 0)
    pattern.frame = Box(0, 0, max(sides["x"], live.right), max(sides["y"], live.bottom))
    return pattern


def _read_comment(line: str, pattern: Pattern, source: Source) -> None:
    if line.upper().startswith("#CXRLE"):
        if re.search(r"(?i)\bpos\b", line):
            match = re.search(r"(?i)\bpos\s*=\s*(-?[0-9]{1,30})\s*,\s*(-?[0-9]{1,30})\b", line)
            if not match:
                raise LifeError("cannot read the position; write it like Pos=-3,-2")
            pattern.position = int(match[1]), int(match[2])
        if match := re.search(r"(?i)\bgen\s*=\s*(\S*)", line):
            pattern.set_generation(match[1])
    elif match := GOAL_COMMENT.fullmatch(line):
        pattern.goal = Goal(int(match[1]), UNTILS[UNTILS.index(match[2])])
    elif match := re.fullmatch(r"#r\s+(.+)|#R\s+(.*/.*)", line):  # "#R x y" is a position
        pattern.set_rule(match[1] or match[2], source.rule_overridden)


def _read_header(line: str, sides: dict[str, int], pattern: Pattern, source: Source) -> None:
    _, *fields = HEADER_FIELD.split(line)
    for key, text in zip(fields[::2], fields[1::2], strict=True):
        value = text.strip().rstrip(",;").strip()
        if "$" in value or "!" in value:
            raise LifeError("the cells are on the header's line; start a new line for them")
        if key.lower() == "rule":
            pattern.set_rule(value, source.rule_overridden)
        elif re.fullmatch(r"[0-9]{1,30}", value):
            sides[key.lower()] = int(value)
        else:
            raise LifeError(f"{key} = {quoted(value)} is not a size; write it like x = 3, y = 3")
    require_within_limits(sides["x"], sides["y"])


class _Body:
    """Decodes a chunk at a time, with array operations in place of a loop over characters."""

    def __init__(self, source: Source, canvas: Canvas, has_history: bool) -> None:
        self._source, self._canvas, self._has_history = source, canvas, has_history
        self._x = self._y = 0
        self._unfinished = b""  # a count, or a state's prefix, that the next chunk completes
        self._letters = "bo.ABCDEGHIJKLMNOPQRSTUVWXp" if has_history else "bo.AxyzBO"
        live = b"oACEGIKMOQSUW" if has_history else b"oAxyzO"
        self._is_live = bytes(code in live for code in range(256))
        self._seen: set[str] = set()
        self._text = ""

    def read(self, first_line: int) -> None:
        for chunk in self._source.chunks(first_line, CHUNK):
            if "#" in chunk:
                chunk = COMMENT_LINE.sub("", chunk)
            self._text, end, _ = chunk.partition("!")
            self._decode(self._checked(self._text))
            if end:
                return
        if self._unfinished:
            raise LifeError("it ends in the middle of a run; the file may have been cut short")

    def _checked(self, text: str) -> bytes:
        """The text as whole runs, with no blanks."""
        plain = (text if text.isascii() else "".join(text.split())).encode("ascii", "replace")
        plain = self._unfinished + plain.translate(None, b" \t\n\r\v\f")
        if plain.translate(None, f"0123456789${self._letters}".encode()):
            self._fail_at(rf"[^0-9$\s{self._letters}]|[^\x00-\x7f\s]|[\x1c-\x1f]")
        self._seen |= {letter for letter in "AB." if letter in text}
        if not self._has_history and "B" in self._seen and len(self._seen) > 1:
            self._fail_at("[AB.]")  # B is a third state here, and not a b in capitals
        runs = plain.rstrip(b"0123456789p")
        self._unfinished = plain[len(runs) :]
        if b"p" in runs and b"p" in (runs := runs.replace(b"pA", b"A")):  # pA is state 25
            self._fail_at("p")
        if len(self._unfinished) > MOST_DIGITS:
            self._fail_at(BAD_COUNT)
        return runs

    def _fail_at(self, culprit: str) -> None:
        match = re.search(culprit, self._text)
        self._source.line += self._text.count("\n", 0, match.start()) if match else 0
        found = match[0] if match else "0"
        if found == "F" and self._has_history:
            raise deadly_state()
        if found[:1].isdecimal():
            raise LifeError(f"a run's count must be from 1 to {LONGEST_SIDE:,}")
        if found in "ABCDEFGH.":
            raise LifeError("the pattern has more than two states, which is unsupported")
        raise LifeError(
            f"{quoted(found)} has no meaning in RLE; cells are b and o, and ! ends them"
        )

    def _decode(self, runs: bytes) -> None:
        if not runs:
            return
        # Each chunk begins with the dead cells that bring it to where the last one ended.
        runs = b"b" + runs
        codes = np.frombuffer(runs, np.uint8)
        digits = codes - ord("0")
        places = np.flatnonzero(digits > 9)
        counts = self._counts(digits, places)
        counts[0] = self._x
        letters = codes.take(places)
        breaks = np.flatnonzero(letters == ord("$"))
        rows_down = counts[breaks]
        counts[breaks] = 0
        row_lengths = np.add.reduceat(counts, np.append(0, breaks))
        width, height = int(row_lengths.max()), int(rows_down.sum()) + 1
        require_within_limits(width, self._y + height - 1)
        # A $ becomes the dead cells up to the start of the next row, so the runs fill a rectangle.
        counts[breaks] = rows_down * width - row_lengths[:-1]
        if width:
            live = np.frombuffer(letters.tobytes().translate(self._is_live) + b"\0", bool)
            lengths = np.append(counts, width - row_lengths[-1])
            self._canvas.add_runs(Box(0, self._y, width, self._y + height), live, lengths)
        self._x, self._y = int(row_lengths[-1]), self._y + height - 1

    def _counts(self, digits: npt.NDArray[np.uint8], places: Integers) -> Integers:
        """The number before each letter. The last character is a letter, so index -1 is safe."""
        units = digits.take(places - 1)
        has_count = units <= 9
        counts: Integers = (has_count * (units - 1) + np.uint8(1)).astype(np.int64)
        longer = np.flatnonzero(has_count & (digits.take(places - 2) <= 9))
        for power in range(1, MOST_DIGITS):
            counts[longer] += digits[places[longer] - 1 - power].astype(np.int64) * 10**power
            longer = longer[digits[places[longer] - 2 - power] <= 9]
            if not len(longer):
                break
        if len(longer) or not counts.all():
            self._fail_at(BAD_COUNT)
        return counts
