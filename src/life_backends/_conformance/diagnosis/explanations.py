"""The name of each mistake, and what to tell whoever made it."""

from ..._core.game import Game, Rule
from ..._core.reference import DIRECTIONS
from ..._system.errors import join_words
from .inference import usual_slips
from .model import Model, right_beyond

Mistakes = dict[str, str]
"""Each mistake's name, with its explanation."""

EXPLANATIONS = {
    "in-place": "It updates the grid in place, so later cells see neighbours that have already "
    "changed. Write the next generation into a second grid.",
    "shares-grids": "Its first generation is right, but from the second on it updates in place: "
    "the old grid and the new have become the same one. Swap the two, or copy every row.",
    "shares-rows": "Its rows are all one list, so setting a cell sets its whole column. "
    "[[0] * width] * height repeats one row; write [[0] * width for _ in range(height)].",
    "wraps": "It wraps around the edges, where cells outside should be dead.",
    "wraps-at-minus-one": "It wraps at the top and left only, where index -1 means the last row or "
    "column. Check that an index is at least 0.",
    "wraps-sideways": "It wraps left to right, but not top to bottom.",
    "wraps-vertically": "It wraps top to bottom, but not left to right.",
    "never-wraps": "It treats the outside as dead, where a torus should wrap.",
    "joins-rows": "It joins a row's end to the next row's start. "
    "With a flat index, check the column as well as the index.",
    "joins-rows-at-one-end": "It joins rows at one end only. "
    "With a flat index, check the column on both sides.",
    "repeats-edge": "It counts edge cells again in place of those outside, by clamping an index "
    "or padding by reflection.",
    "live-outside": "It counts every cell outside the grid as live.",
    "plays-the-plane": "It is right on the endless plane: cells live on beyond the edges, where "
    "they should be dead.",
    "skips-first-line": "It never counts neighbours in the {lines}. "
    "A bounds check may have > 0 for >= 0.",
    "skips-last-line": "It never counts neighbours in the {lines}. "
    "A bounds check may have < size - 1 for < size.",
    "short-range": "It {does} the {lines}. Look for a short range, or a slice from -1.",
    "clears-border": "It clears the border. Border cells live like any others.",
    "freezes-border": "It never updates the border. Border cells live like any others.",
    "misreads-edges": "It reads {readings}. Outside the grid, {right}.",
    "wrong-corners": "Its sides are right, but it reads {readings}. Outside the grid, {right}.",
    "misses-neighbour": "It never counts the neighbour {directions}. Check the list of offsets.",
    "repeats-neighbour": "It counts the neighbour {directions} twice. Check the list of offsets.",
    "counts-itself": "It counts the cell itself among its neighbours.",
    "four-survive": "It lets a cell with four neighbours survive. Four or more is overcrowding.",
    "another-rule": "It plays the rule {played}, and not {asked}.{hint}",
    "changes-nothing": "It gives back the grid that it was given, or plays a generation too few.",
    "extra-generation": "It plays a generation too many. A loop may have <= for <.",
    "empties-the-grid": "It gives back an empty grid. "
    "Check that the input is read, and that the count starts from 0 for each cell.",
    "swaps-axes": "It swaps rows and columns, or takes one's length for both. "
    "Grids are [row, column], and need not be square.",
    "keeps-state": "It keeps state between calls or loads: a result depends on what came before.",
    "answers-vary": "It gives different answers for the same grid. Look for a race between "
    "threads, such as a variable that they share, or for memory that is read before it is set.",
    "splits-wrongly": "It is right on one thread, and wrong on more. Look at the rows that are "
    "left over when they are shared out, at where two shares meet, and at when each thread waits.",
    "needs-lists": "It was given an array, and is right on lists; on an array, row[:] is a view "
    "and not a copy. Pass --lists, or annotate its first parameter as a list.",
}

NOTHING_DIES = " No cell ever dies. A test such as `n == 2 or 3` is always true."

# What is read beyond the top, bottom, left and right.
USUAL_EDGES = {
    ("dead", "dead", "dead", "dead"): "never-wraps",
    ("wrapped", "wrapped", "wrapped", "wrapped"): "wraps",
    ("wrapped", "dead", "wrapped", "dead"): "wraps-at-minus-one",
    ("dead", "dead", "wrapped", "wrapped"): "wraps-sideways",
    ("wrapped", "wrapped", "dead", "dead"): "wraps-vertically",
    ("dead", "dead", "joined", "joined"): "joins-rows",
    ("wrapped", "dead", "joined", "joined"): "joins-rows",
    ("wrapped", "wrapped", "joined", "joined"): "joins-rows",
    ("dead", "dead", "joined", "dead"): "joins-rows-at-one-end",
    ("dead", "dead", "dead", "joined"): "joins-rows-at-one-end",
    ("clamped", "clamped", "clamped", "clamped"): "repeats-edge",
    ("mirrored", "mirrored", "mirrored", "mirrored"): "repeats-edge",
    ("live", "live", "live", "live"): "live-outside",
}
FRAME_MISTAKES = {"clears-border", "freezes-border"}  # or its outer ring is meant as the outside
EDGE_MISTAKES = {
    *USUAL_EDGES.values(),
    *("skips-first-line", "skips-last-line", "short-range", "misreads-edges", "wrong-corners"),
    *FRAME_MISTAKES,
}
WHAT_IS_READ = {
    "dead": "dead cells",
    "live": "live cells",
    "wrapped": "the opposite edge",
    "clamped": "the edge itself",
    "mirrored": "the second line in",
    "joined": "the other end of the next or last row",
}
LINE_NAMES = {
    "top": "first row",
    "bottom": "last row",
    "left": "first column",
    "right": "last column",
}
COMPASS = ("above left", "above", "above right", "on the left", "on the right",
           "below left", "below", "below right")  # fmt: skip
DIRECTION_NAMES = dict(zip(DIRECTIONS, COMPASS, strict=True))


def explained(name: str, **details: object) -> Mistakes:
    return {name: EXPLANATIONS[name].format(**details)}


def mistakes_in(model: Model, game: Game) -> Mistakes:
    """Every way in which the model differs from the game."""
    found = {} if model.order == "all at once" else explained("in-place")
    for name, weight in (("misses-neighbour", 0), ("repeats-neighbour", 2)):
        pairs = zip(DIRECTION_NAMES.values(), model.weights, strict=True)
        if directions := [direction for direction, count in pairs if count == weight]:
            found |= explained(name, directions=join_words(directions, "and the one"))
    return found | _in_rule(model, game.rule) | _in_lines(model) | _beyond_edges(model, game)


def _in_rule(model: Model, required_sizes: Rule) -> Mistakes:
    for names, outcomes in usual_slips(required_sizes).items():
        if outcomes == model.outcomes:
            return {name: EXPLANATIONS[name] for name in names}
    separator = "," if max(model.outcomes.birth | model.outcomes.survival, default=0) > 9 else ""
    birth, survival = (separator.join(map(str, sorted(half))) for half in model.outcomes)
    hint = NOTHING_DIES if model.outcomes.survival >= set(range(9)) else ""
    return explained(
        "another-rule", played=f"B{birth}/S{survival}", required_sizes=required_sizes, hint=hint
    )


def _in_lines(model: Model) -> Mistakes:
    """What is wrong with the outermost rows and columns themselves."""
    found: Mistakes = {}
    for name, sides in (
        ("skips-first-line", ("top", "left")),
        ("skips-last-line", ("bottom", "right")),
    ):
        if lines := [LINE_NAMES[side] for side in sides if not model.sides[side].is_counted]:
            found |= explained(name, lines=join_words(lines, "or"))
    updates = {side.update for side in model.sides.values()}
    if updates in ({"cleared"}, {"frozen"}):
        return found | explained("clears-border" if "cleared" in updates else "freezes-border")
    if lines := [
        LINE_NAMES[name] for name, side in model.sides.items() if side.update != "updated"
    ]:
        is_cleared = "frozen" not in updates
        does, joiner = ("always clears", "and") if is_cleared else ("never updates", "or")
        found |= explained("short-range", does=does, lines=join_words(lines, joiner))
    return found


def _beyond_edges(model: Model, game: Game) -> Mistakes:
    right = right_beyond(game)
    sides = {name: side.beyond.removesuffix(" and wrapped") for name, side in model.sides.items()}
    if set(sides.values()) == {right}:
        name, places, noun = "wrong-corners", dict(model.corners), "corner"
    elif usual := USUAL_EDGES.get(tuple(sides.values())):  # type: ignore[arg-type]
        return explained(usual)
    else:
        name, places, noun = "misreads-edges", sides, "edge"
    readings = [
        f"{_what_is_read(beyond)} beyond the {place} {noun}"
        for place, beyond in places.items()
        if beyond != right
    ]
    should = "a torus has the opposite edge or corner" if right == "wrapped" else "all is dead"
    return explained(name, readings=join_words(readings, "and"), right=should) if readings else {}


def _what_is_read(beyond: str) -> str:
    return WHAT_IS_READ.get(beyond.removesuffix(" and wrapped"), f"the {beyond} cell")
