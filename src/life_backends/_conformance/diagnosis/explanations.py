"""The names of the common mistakes, and the explanation of each that a student reads."""

from ..._core.game import Game, Rule
from ..._system.errors import join_words
from .inference import common_rule_variants
from .model import Model, correct_padding

Mistakes = dict[str, str]
"""Maps the name of each mistake that was found, such as "in-place", to its explanation."""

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
    "plays-the-plane": "It is right on the infinite plane: cells live on beyond the edges, where "
    "they should be dead.",
    "skips-first-line": "It never counts neighbours in the {lines}. "
    "A bounds check may have > 0 for >= 0.",
    "skips-last-line": "It never counts neighbours in the {lines}. "
    "A bounds check may have < size - 1 for < size.",
    "short-range": "It {does} the {lines}. Look for a short range, or a slice from -1.",
    "clears-border": "It clears the border. Border cells live like any others.",
    "freezes-border": "It never updates the border. Border cells live like any others.",
    "misreads-edges": "It reads {readings}. Outside the grid, {correct}.",
    "wrong-corners": "Its sides are right, but it reads {readings}. Outside the grid, {correct}.",
    "misses-neighbour": "It never counts the neighbour {directions}. Check the list of offsets.",
    "repeats-neighbour": "It counts the neighbour {directions} twice. Check the list of offsets.",
    "counts-itself": "It counts the cell itself among its neighbours.",
    "four-survive": "It lets a cell with four neighbours survive. Four or more is overcrowding.",
    "another-rule": "It implements the rule {actual}, and not {expected}.{hint}",
    "changes-nothing": "It gives back the grid that it was given, or runs one generation too few.",
    "extra-generation": "It runs one generation too many. A loop may have <= for <.",
    "empties-the-grid": "It gives back an empty grid. "
    "Check that the input is read, and that the count starts from 0 for each cell.",
    "swaps-axes": "It swaps rows and columns, or takes one's length for both. "
    "Grids are [row, column], and need not be square.",
    "keeps-state": "It keeps state between calls or loads: a result depends on what came before.",
    "answers-vary": "It gives different answers for the same grid. Look for a race between "
    "threads, such as a variable that they share, or for memory that is read before it is set.",
    "splits-wrongly": "It is right on one thread, and wrong on more. Look at the rows that are "
    "left over when they are divided among the threads, at where two threads' rows meet, "
    "and at when each thread waits.",
    "needs-lists": "It was given an array, and is right on lists; on an array, row[:] is a view "
    "and not a copy. Pass --lists, or annotate its first parameter as a list.",
}

NOTHING_DIES_HINT = " No cell ever dies. A test such as `n == 2 or 3` is always true."

# The mistake that is shown by what the code reads beyond the top, bottom, left and right sides.
COMMON_PADDING_MISTAKES = {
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
# These are not mistakes if the author meant the grid's outer ring to be a dead frame.
FRAME_MISTAKES = {"clears-border", "freezes-border"}
EDGE_MISTAKES = {
    *COMMON_PADDING_MISTAKES.values(),
    *("skips-first-line", "skips-last-line", "short-range", "misreads-edges", "wrong-corners"),
    *FRAME_MISTAKES,
}
PADDING_PHRASES = {
    "dead": "dead cells",
    "live": "live cells",
    "wrapped": "the opposite edge",
    "clamped": "the edge itself",
    "mirrored": "the second line in",
    "joined": "the other end of the next or previous row",
}
LINE_NAMES = {
    "top": "first row",
    "bottom": "last row",
    "left": "first column",
    "right": "last column",
}
DIRECTION_NAMES = (  # in the same order as a model's weights
    "above left", "above", "above right",
    "on the left", "on the right",
    "below left", "below", "below right",
)  # fmt: skip


def explain(name: str, **details: object) -> Mistakes:
    """Return the named mistake with its explanation, whose placeholders are filled by `details`."""
    return {name: EXPLANATIONS[name].format(**details)}


def mistakes_in(model: Model, game: Game) -> Mistakes:
    """Explain every way in which a fitted model differs from the correct rule and boundary."""
    mistakes = {} if model.order == "all at once" else explain("in-place")
    for name, wrong_weight in (("misses-neighbour", 0), ("repeats-neighbour", 2)):
        weights = zip(DIRECTION_NAMES, model.weights, strict=True)
        if directions := [direction for direction, weight in weights if weight == wrong_weight]:
            mistakes |= explain(name, directions=join_words(directions, "and the one"))
    mistakes |= _rule_mistakes(model, game.rule)
    return mistakes | _border_mistakes(model) | _padding_mistakes(model, game)


def _rule_mistakes(model: Model, expected: Rule) -> Mistakes:
    for names, variant in common_rule_variants(expected).items():
        if variant == model.rule:
            return {name: EXPLANATIONS[name] for name in names}
    separator = "," if max(model.rule.birth | model.rule.survival, default=0) > 9 else ""
    birth, survival = (separator.join(map(str, sorted(counts))) for counts in model.rule)
    hint = NOTHING_DIES_HINT if model.rule.survival >= set(range(9)) else ""
    return explain("another-rule", actual=f"B{birth}/S{survival}", expected=expected, hint=hint)


def _border_mistakes(model: Model) -> Mistakes:
    """Explain a model's mistakes in counting and updating the outermost rows and columns."""
    mistakes: Mistakes = {}
    for name, sides in (
        ("skips-first-line", ("top", "left")),
        ("skips-last-line", ("bottom", "right")),
    ):
        if lines := [LINE_NAMES[side] for side in sides if not model.sides[side].is_counted]:
            mistakes |= explain(name, lines=join_words(lines, "or"))
    updates = {side.update for side in model.sides.values()}
    skipped = [LINE_NAMES[name] for name, side in model.sides.items() if side.update != "updated"]
    if updates == {"cleared"}:
        mistakes |= explain("clears-border")
    elif updates == {"frozen"}:
        mistakes |= explain("freezes-border")
    elif "frozen" in updates:
        mistakes |= explain("short-range", does="never updates", lines=join_words(skipped, "or"))
    elif skipped:
        mistakes |= explain("short-range", does="always clears", lines=join_words(skipped, "and"))
    return mistakes


def _padding_mistakes(model: Model, game: Game) -> Mistakes:
    """Explain a model's mistakes in what it reads beyond the sides and corners of the grid."""
    correct = correct_padding(game)
    sides = {name: side.padding.removesuffix(" and wrapped") for name, side in model.sides.items()}
    if set(sides.values()) == {correct}:
        name, paddings, noun = "wrong-corners", dict(model.corners), "corner"
    elif common := COMMON_PADDING_MISTAKES.get(tuple(sides.values())):  # type: ignore[arg-type]
        return explain(common)
    else:
        name, paddings, noun = "misreads-edges", sides, "edge"
    readings = [
        f"{_describe_padding(padding)} beyond the {place} {noun}"
        for place, padding in paddings.items()
        if padding != correct
    ]
    if not readings:
        return {}
    rule = "a torus has the opposite edge or corner" if correct == "wrapped" else "all is dead"
    return explain(name, readings=join_words(readings, "and"), correct=rule)


def _describe_padding(padding: str) -> str:
    return PADDING_PHRASES.get(padding.removesuffix(" and wrapped"), f"the {padding} cell")
