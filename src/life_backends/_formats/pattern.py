"""What a reader finds in a file: cells that have no place yet, and what is said about them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from .._core.game import CONWAY, Boundary, Game, Rule
from .._core.grid import Box, Size, checked_size
from .._core.quadtree import Quadtree
from .._core.snapshot import MAX_GENERATIONS, UNTILS, Goal, Origin, Snapshot
from .._system.caching import cached_property
from .._system.errors import LifeError, checked_int, escape_controls, short_repr
from .canvas import Canvas
from .kept_comments import MAX_BYTES, KeptComments
from .source import Line

SURFACES = {"dead": "P", "torus": "T"}
OTHER_SURFACES = {"k": "a Klein bottle", "c": "a cross-surface", "s": "a sphere"}

DEADLY_STATE = 6
HAS_DEADLY_STATE = "LifeHistory's state 6 (F) kills its neighbours, and is unsupported"
HAS_MORE_STATES = "the pattern has more than two states, which is unsupported"
PLANE_COMMENT = "#C Boundary: plane"
GOAL_COMMENT = re.compile(
    rf"#C Checkpoint of a run to generation (\d{{1,19}}), until ({'|'.join(UNTILS)})"
)
CYCLE_CHECKPOINT = re.compile(rb"\n#C Checkpoint of a run to generation \d+, until cycle")
ENDED_COMMENT = re.compile(r"#C It has ended there, with period ([1-9][0-9]{0,18})")
CELLS_COMMENT = re.compile(r"!Generation [0-9]+|!Rule: \S+")
MAX_QUOTED = 5
POSITION_SETTING, GENERATION_SETTING = "the position", "the generation"


class RuleField(NamedTuple):
    """What the text says. A part that it leaves out is None."""

    rule: Rule | None = None
    has_history: bool = False
    size: Size | None = None
    boundary: Boundary | None = None


def parse_rule_field(text: str, rule_overridden: bool = False) -> RuleField:
    """A rule that a flag overrides is not read, so it may be one that we cannot play."""
    name, colon, surface = text.partition("#")[0].strip().strip("\"'").partition(":")
    name, has_history = re.subn(r"(?i)(?<=.)(history|super)$", "", name.rstrip())
    rule = Rule(name) if name and not rule_overridden else None
    size, boundary = _surface("".join(surface.split())) if colon else (None, None)
    return RuleField(rule, bool(has_history), size, boundary)


def write_rule_field(snapshot: Snapshot) -> str:
    (rule, boundary), grid = snapshot.game, snapshot.grid
    if boundary == "plane":
        return rule
    return f"{rule}:{SURFACES[boundary]}{grid.width},{grid.height}"


def _surface(text: str) -> tuple[Size | None, Boundary]:
    side = r"([0-9]{1,18})(?:[-+]0+)?"  # a shift of 0 is none
    if match := re.fullmatch(rf"(?i)([pt]){side}(?:,{side})?", text):
        width, height = int(match[2]), int(match[3] or match[2])
        if width and height:
            return checked_size(width, height), "torus" if match[1] in "tT" else "dead"
        if not (width or height):
            return None, "plane"
        kind = "endless on one side"
    elif re.match(r"(?i)t[0-9,]+[-+]", text):
        kind = "a shifted torus"
    else:
        kind = OTHER_SURFACES.get(text[:1].lower(), "not a known kind")
    raise LifeError(
        f"unsupported grid: {short_repr(':' + text)} is {kind}; use :P30,20 (dead edges) or :T30,20"
    )


class SavedHistory(NamedTuple):
    """A `RunHistory` as it is read from a checkpoint, before its start has been placed."""

    start: "Pattern"
    marks: dict[int, int]
    visited: Box | None


@dataclass
class Pattern:
    """What a file says. Its reader fills this in."""

    rule_overridden: bool = False
    live_mark: str | None = None
    """The one that the user named, if any."""
    is_rle: bool = False
    cells: Canvas | Quadtree = field(default_factory=Canvas)
    frame: Box | None = None
    """The rectangle that is centred in the grid; the live cells' own, unless the file gives one."""
    rule: Rule | None = None
    has_history: bool = False
    size: Size | None = None
    boundary: Boundary | None = None
    position: tuple[int, int] | None = None
    """The cells' origin: on the plane, or from the centre of a grid that the rule names."""
    generation: int = 0
    goal: Goal | None = None
    history: SavedHistory | None = None
    origin: Origin = field(default_factory=Origin)
    is_cropped: bool = False
    """Whether it is a picture that was cut to its live cells, so that its edges are not meant."""
    remarked_rules: dict[int, str] = field(default_factory=dict)
    """Those named in prose or comments, by line. They count only if the format gives none."""
    starts_at_corner: bool = False
    """Whether it lies in the top left corner of its own grid, and not at the centre."""
    notes: list[str] = field(default_factory=list)
    """What the user should know of how it was read."""
    passed_over: list[Line] = field(default_factory=list)
    """The first lines of prose."""
    comments: KeptComments = field(default_factory=KeptComments)
    dropped: set[str] = field(default_factory=set)
    """What the reader did not keep. Saving over the file is refused if there is anything here."""
    _last_passed_over: int = 0

    @property
    def own_boundary(self) -> Boundary:
        """The boundary that applies if the user gives neither a boundary nor a size."""
        return self.boundary or ("dead" if self.size else "plane")

    @cached_property
    def quadtree(self) -> Quadtree:
        """The cells at their own place on the plane, once they have all been read."""
        if isinstance(self.cells, Quadtree):
            return self.cells
        return self.cells.quadtree(*(self.position or (0, 0)))

    def set_rule(self, text: str) -> None:
        parsed = parse_rule_field(text, self.rule_overridden)
        self.rule, self.has_history = parsed.rule or self.rule, parsed.has_history
        self.size, self.boundary = parsed.size or self.size, parsed.boundary or self.boundary

    def pass_over(self, line: Line) -> None:
        """A reader may go through the file twice, and each line counts once."""
        if line.number > self._last_passed_over:
            self._last_passed_over = line.number
            if len(self.passed_over) <= MAX_QUOTED:
                self.passed_over.append(line)

    def read_own_comment(self, line: str) -> None:
        """Those that make a file a checkpoint."""
        if match := GOAL_COMMENT.fullmatch(line):
            self.goal = Goal(int(match[1]), UNTILS[UNTILS.index(match[2])])
        elif self.goal and (match := ENDED_COMMENT.fullmatch(line)):
            self.goal = self.goal._replace(period=int(match[1]))

    def fill_grid(self, size: Size) -> None:
        """The file draws its dead cells too, so it shows the whole grid."""
        self.frame, self.size = Box(0, 0, *size), checked_size(*size)

    def set_generation(self, text: str) -> None:
        """Set the generation. A negative one counts as 0, as it does when Golly reads RLE."""
        if not re.fullmatch(r"-?[0-9]{1,19}", text):
            raise LifeError(f"the generation {short_repr(text)} is not a whole number up to 2^62")
        if int(text) < 0:
            self.notes.append(f"its generation, {text}, is negative; counting from 0 instead")
            self.dropped.add("a negative generation")
        self.generation = checked_int(max(int(text), 0), "the generation", 0, MAX_GENERATIONS)

    def complete_origin(self) -> None:
        """Record what the file has besides its cells, once all of it has been read."""
        comments = self.comments.lines()
        if self.comments.is_full:
            self.dropped.add(f"more than {MAX_BYTES >> 10} KiB of comments")
        if any("\ufffd" in text for text in (self.origin.name, self.origin.author, *comments)):
            self.dropped.add("text that is not UTF-8")
        if self.has_history:
            self.dropped.add("the extra states of LifeHistory or LifeSuper")
        settings = game_settings(Game(self.rule or CONWAY, self.own_boundary))
        if self.position and self.own_boundary == "plane":
            settings.append(POSITION_SETTING)
        if self.generation:
            settings.append(GENERATION_SETTING)
        self.origin = self.origin._replace(
            comments=comments, settings=tuple(settings), dropped=tuple(sorted(self.dropped))
        )


def game_settings(game: Game) -> list[str]:
    return [f"the rule {game.rule}", f"the boundary {game.boundary}"]


def is_own_comment(line: str) -> bool:
    """Return whether writers make this line afresh for each file, so that it must not be kept."""
    forms = (GOAL_COMMENT, ENDED_COMMENT, CELLS_COMMENT)
    return line == PLANE_COMMENT or any(form.fullmatch(line) for form in forms)


def unfinished_goal(head: bytes) -> Goal | None:
    """From the first bytes of a file, if it is the checkpoint of a run that has not ended."""
    pattern, text = Pattern(), head.decode(errors="replace")
    for line in text.splitlines():
        pattern.read_own_comment(line.strip())
    reached = re.search(r"(?m)(?:^#CXRLE.* Gen=|^#G )([0-9]{1,19})", text)
    goal = pattern.goal
    return goal if goal and goal.generation > (int(reached[1]) if reached else 0) else None


def credits_of(snapshot: Snapshot, name_tag: str, author_tag: str) -> list[str]:
    tagged = (name_tag, snapshot.origin.name), (author_tag, snapshot.origin.author)
    return [f"{tag} {escape_controls(text)}" for tag, text in tagged if text]


def own_comments(snapshot: Snapshot) -> list[str]:
    """What neither RLE nor macrocell has a field for."""
    comments = credits_of(snapshot, "#N", "#O")
    if snapshot.game.boundary == "plane":
        comments.append(PLANE_COMMENT)
    if goal := snapshot.goal:
        comments.append(
            f"#C Checkpoint of a run to generation {goal.generation}, until {goal.until}"
        )
        if goal.period:
            comments.append(f"#C It has ended there, with period {goal.period}")
    return comments
