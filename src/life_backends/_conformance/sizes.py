"""The sizes that an implementation takes, put in a few words."""

from collections.abc import Callable

from .._spec.grid import Size

ANY = "any"
LEAST_USUAL_SIDE = 3  # on a narrower grid, a cell has two opposite edges at once
SHAPES: dict[str, Callable[[Size], bool]] = {
    "square": lambda size: size.width == size.height,
    "no taller than wide": lambda size: size.height <= size.width,
    "no wider than tall": lambda size: size.width <= size.height,
}


def describe_sizes(accepted: set[Size], refused: set[Size]) -> str:
    """Such as "any", or "square, at least 3x3". A size that was ever refused counts as refused."""
    accepted, limits = accepted - refused, []
    if not refused:
        return ANY
    if not accepted:
        return "none"
    if len(accepted) == 1:
        return f"only {next(iter(accepted))}"
    for name, has_shape in SHAPES.items():
        if all(map(has_shape, accepted)) and not all(map(has_shape, refused)):
            limits.append(name)
            refused = set(filter(has_shape, refused))
            break
    narrowest, longest = min(map(min, accepted)), max(map(max, accepted))
    too_narrow = [
        min(size)
        for size in refused
        if min(size) < max(narrowest, LEAST_USUAL_SIDE) and max(size) <= longest
    ]
    if too_narrow:
        least = max(max(too_narrow) + 1, narrowest)
        limits.append(f"at least {least}x{least}")
        refused = {size for size in refused if min(size) >= least}
    if any(max(size) > longest for size in refused):
        limits.append(f"up to {longest} a side")
        refused = {size for size in refused if max(size) <= longest}
    if refused:
        others = f" and {len(refused) - 1} more" if len(refused) > 1 else ""
        limits.append(f"not {min(refused)}{others}")
    return ", ".join(limits)
