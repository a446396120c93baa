"""Comments and prose. Settings in them are obeyed, and the rest is kept for saving."""

import re
from contextlib import suppress

from .._core.game import Boundary, Rule
from .._core.snapshot import Snapshot
from .._system.errors import LifeError, short_repr
from .pattern import Pattern, is_own_comment, parse_rule_field
from .source import ENOUGH, Line, LineError, at_line

SETTING = re.compile(r"(?i)\b(rule|boundary|wrap)\s*[=:]\s*(?=\S)")
BARE_RULE = re.compile(r"(?i)(?:rule\s+)?(b(?:[0-9][-a-z]*)*[/_]s(?:[0-9][-a-z]*)*(?::\S+)?)")
COMMENT_MARK = re.compile(r"(?:#[CD] |#+|!|//)\s*")
RULE_TAG = re.compile(r"(?i)#r(?:ule)?(?:\s|(?=[bs]?[0-9/]))[\s=:]*")
CREDIT = re.compile(
    r"(?:#N\s|!\s*(?i:name):)\s*(?P<name>.+)|(?:#O\s|!\s*(?i:author):)\s*(?P<author>.+)"
)
SCRIPT = re.compile(r"(?s)\[\[\s.*?(\]\]|\Z)")
ADDS_CELLS = re.compile(r"\b(PASTE|RANDOMIZE2?)\b")
POSITION = re.compile(r"[-+]?[0-9]+[\s,]+[-+]?[0-9]+")
WORDS = re.compile(r"[^\W\d]{2,}[.,:]?(\s.*|$)|[aAI]\s+[^\W\d].*")
WRAPS = {
    **dict.fromkeys(("true", "yes", "on", "1"), "torus"),
    **dict.fromkeys(("false", "no", "off", "0"), "dead"),
}
BOUNDARIES: dict[str, Boundary] = {
    **dict.fromkeys(("dead", "bounded", "fixed", "finite"), "dead"),
    **dict.fromkeys(("torus", "toroidal", "wrap", "wrapped", "wraparound", "periodic"), "torus"),
    **dict.fromkeys(("plane", "infinite", "unbounded"), "plane"),
}
ONLY_A_BOUNDARY = re.compile(
    rf"(?i)(?:{COMMENT_MARK.pattern})?(boundary|wrap)\s*[=:]\s*({'|'.join([*WRAPS, *BOUNDARIES])})"
)
MAX_CREDIT = 900  # characters, so that a saved credit is read back whole
NO_LONGER_A_SETTING = "Originally: "


def refuse_added_cells(lines: Line) -> None:
    """A LifeViewer script, between [[ and ]], may add cells that are not in the pattern."""
    for script in SCRIPT.finditer(lines.text):
        if command := ADDS_CELLS.search(re.sub('"[^"]*"', "", script[0])):
            number = lines.number + lines.text.count("\n", 0, script.start())
            problem = f"its LifeViewer script adds cells with {command[0]}, which is unsupported"
            raise LineError(number, f"{problem}; put them in the pattern, and delete the script")


def is_bare_rule(text: str) -> bool:
    return bool(BARE_RULE.fullmatch(text))


def read_comment(line: Line, pattern: Pattern) -> None:
    """Obey a setting at the start of a marked comment, and keep what a writer will not restate."""
    text = line.text.strip()[:ENOUGH]
    is_restated = is_own_comment(text) or bool(ONLY_A_BOUNDARY.fullmatch(text))
    with at_line(line.number):
        pattern.read_own_comment(text)
        if credit := CREDIT.match(text):
            is_restated = _read_credit(credit, pattern)
        elif tag := RULE_TAG.match(text):
            is_restated = _read_rule_tag(Line(line.number, text[tag.end() :]), pattern)
        elif (mark := COMMENT_MARK.match(text)) and (bare := BARE_RULE.fullmatch(text, mark.end())):
            pattern.remarked_rules[line.number] = bare[1]
        elif mark and SETTING.match(text, mark.end()):
            is_description = mark[0].startswith(("#C", "#D"))
            obey(Line(line.number, text[mark.end() :]), pattern, is_description)
    if not is_restated:
        pattern.comments.add(line)


def read_prose(line: Line, pattern: Pattern) -> None:
    text = line.text.strip()[:ENOUGH]
    if bare := BARE_RULE.fullmatch(text):
        text = f"rule: {bare[1]}"
    obey(Line(line.number, text), pattern)
    if text and not SETTING.match(text):
        pattern.pass_over(Line(line.number, text))
    if text and not ONLY_A_BOUNDARY.fullmatch(text):
        pattern.comments.add(line)


def kept_comments(snapshot: Snapshot, marker: str) -> list[str]:
    """Return the input's comments as lines to write. One that would be obeyed gets a prefix."""
    lines = []
    for text in snapshot.origin.comments:
        prefix = "" if _is_harmless(marker + text, snapshot.game.rule) else NO_LONGER_A_SETTING
        lines.append(f"{marker}{prefix}{text}".rstrip())
    return lines


def _is_harmless(line: str, rule: Rule) -> bool:
    """Return whether a line reads back as a comment that sets nothing, except perhaps `rule`."""
    found = Pattern()
    try:
        read_comment(Line(1, line), found)
        settle_rule(found)
    except LifeError:
        return False
    sets_something = found.boundary or found.has_history or found.rule not in (None, rule)
    return bool(found.comments.lines()) and not sets_something


def obey(line: Line, pattern: Pattern, is_description: bool = False) -> None:
    """A description, such as RLE's #C, may use the word "rule" for anything."""
    _, *parts = SETTING.split(line.text)
    for name, written in zip(parts[::2], parts[1::2], strict=True):
        value = re.sub(r"\(.*\)", "", written).strip(" \t,;")
        if name.lower() == "wrap":
            value = WRAPS.get(value.lower(), value)
        if name.lower() == "rule":
            if not is_description or is_bare_rule(value):
                pattern.remarked_rules[line.number] = value
            elif rule := _rule_in(value):
                pattern.remarked_rules[line.number] = rule
        elif boundary := BOUNDARIES.get(value.strip("\"'.").lower()):
            pattern.boundary = pattern.boundary or boundary
        elif not is_description:
            problem = f"unknown boundary {short_repr(value)}; write dead, torus or plane"
            raise LineError(line.number, problem)


def _rule_in(text: str) -> Rule | None:
    """The one that it begins with, if any."""
    for part in (text, *text.split()[:1]) if BARE_RULE.match(text) else (text,):
        with suppress(LifeError):
            return parse_rule_field(part.rstrip(".,;")).rule
    return None


def settle_rule(pattern: Pattern) -> None:
    """Once the whole file has been read."""
    own_rule = pattern.rule
    for number, text in pattern.remarked_rules.items():
        if own_rule:
            if _rule_in(text) != own_rule:
                pattern.notes.append(f"its rule is {own_rule}, whatever line {number} says")
            return
        earlier = pattern.rule
        with at_line(number):
            pattern.set_rule(text)
        if earlier not in (None, pattern.rule):
            raise LineError(number, f"the rule is {earlier} above; delete one of the two")


def _read_credit(credit: re.Match[str], pattern: Pattern) -> bool:
    """Take the first name and every author. Return False for a credit that is not taken."""
    name, author = pattern.origin.name or credit["name"] or "", pattern.origin.author
    if credit["author"] and credit["author"] not in author:  # a file may be read twice
        author = "; ".join(filter(None, [author, credit["author"]]))
    if credit["name"] not in (None, name) or max(len(name), len(author)) > MAX_CREDIT:
        return False
    pattern.origin = pattern.origin._replace(name=name, author=author)
    return True


def _read_rule_tag(line: Line, pattern: Pattern) -> bool:
    """Read what follows #R. Return False if it is a position or a comment, as it may be in RLE."""
    if not line.text or POSITION.fullmatch(line.text):
        return False
    try:
        pattern.set_rule(line.text)
    except LifeError:
        if not (pattern.is_rle and WORDS.fullmatch(line.text)):
            raise
        if " " not in line.text:  # it may be the name of a rule that we do not know
            pattern.pass_over(line)
        return False
    return True
