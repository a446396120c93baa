"""Reads run-length encoding, with Golly's extensions, as it is saved and as it is pasted."""

import re
from collections.abc import Iterator

from .._spec.grid import Box, require_within_limits
from .._spec.snapshot import UNTILS, Goal
from .._system.errors import LifeError, quoted
from .canvas import Canvas
from .pattern import Pattern
from .rle_body import Body
from .source import Source

HEADER = re.compile(r"(?i)(?<![a-z0-9])x\s*=\s*[0-9]+[\s,;]+y\s*=\s*[0-9]+")
ALL_ON_ONE_LINE = re.compile(
    HEADER.pattern + r"([\s,;]+rule\s*=\s*[^\s$!]+)?(?= +[0-9.box-zA-F]*[$!])"
)
MORE_HEADER = re.compile(r"(?i)(x|y|rule)\s*=")
HEADER_FIELD = re.compile(r"(?i)(?<![a-z])(x|y|rule)\s*=")
RUNS = re.compile(r"(?i)[0-9boxyz.a$\s]*")
SURELY_RUNS = re.compile(r"(?i)[0-9boa.]\$|\$[0-9]*[boa.]|^[0-9bo]*[ob]\s*!")
WRAPPED_LINE = 40  # no title made of b, o and digits alone is this long
GOAL_COMMENT = re.compile(
    rf"#C Checkpoint of a run to generation (\d{{1,19}}), until ({'|'.join(UNTILS)})"
)


def recognises(source: Source) -> bool:
    return bool(_first_line(source))


def _first_line(source: Source) -> int:
    """The number of the header's line, or else of the first with runs; 0 if this is not RLE."""
    lines = list(_candidates(source))
    for is_header in (HEADER.search, re.compile(r"(?i)[xy]\s*=").match):
        if header := next((n for n, line in lines if is_header(line)), 0):
            return header
    first = next((i for i, (_, line) in enumerate(lines) if SURELY_RUNS.search(line)), None)
    if first is None:
        is_one_row = len(lines) == 1 and re.fullmatch(r"(?=.*o)(?=.*[b2-9])[0-9bo]+", lines[0][1])
        return lines[0][0] if is_one_row else 0
    while first and RUNS.fullmatch(lines[first - 1][1]):
        first -= 1
        if len(lines[first][1]) < WRAPPED_LINE:
            source.line = lines[first][0]
            raise LifeError("this could be a title or cells; delete it, or add a line x = W, y = H")
    return lines[first][0]


def _candidates(source: Source) -> Iterator[tuple[int, str]]:
    """Lines that are not comments, up to one of runs: a header below that is the next pattern's."""
    for number, raw in source.numbered_opening.items():
        line = _unquoted(raw)
        if line[:1] not in "#!" or (len(source.opening) == 1 and ALL_ON_ONE_LINE.search(line)):
            yield number, line
            if "$" in line and RUNS.fullmatch(line.removesuffix("!")):
                return


def _unquoted(line: str) -> str:
    return line.strip().lstrip(">` \ufeff\u200b")


def read(source: Source) -> Pattern:
    canvas, sides = Canvas(), {"x": 0, "y": 0}
    pattern = Pattern(canvas)
    body_line, after = _read_top(source, sides, pattern)
    has_end = body_line and Body(source, canvas, pattern.has_history).read(body_line, after)
    source.line, live = 0, canvas.box or Box(0, 0, 0, 0)
    if live.bottom == 1 < sides["y"] and live.right > sides["x"]:
        raise LifeError("the cells are all in one row, wider than the header says; end rows with $")
    if not has_end and live.bottom < sides["y"]:
        raise LifeError(
            f"it has {live.bottom} of its {sides['y']} rows and no closing !, so it may have been "
            "cut short; if it is whole, add the !"
        )
    pattern.frame = Box(0, 0, max(sides["x"], live.right), max(sides["y"], live.bottom))
    return pattern


def _read_top(source: Source, sides: dict[str, int], pattern: Pattern) -> tuple[int, str]:
    """Returns the line on which the cells begin, if any, and the header if it is there too."""
    first = _first_line(source)
    for line in map(_unquoted, source.lines()):
        if source.line == first and (header := ALL_ON_ONE_LINE.search(line)):
            _read_comment(line[: header.start()].strip(), pattern, source)
            _read_header(header[0], sides, pattern, source)
            return first, header[0]
        if line.startswith("#") or (source.line < first and "#CXRLE" in line):
            _read_comment(line[line.index("#") :], pattern, source)
        elif source.line < first:
            source.pass_over(line)
        elif header := (source.line == first and HEADER.search(line)) or MORE_HEADER.match(line):
            _read_header(line[header.start() :], sides, pattern, source)
        elif line and not (line[0] == "!" and line[1:] and sides["x"]):
            return source.line, ""
    return 0, ""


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
    else:
        pattern.read_rule_comment(line, source.rule_overridden)
        source.pass_over(line)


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
