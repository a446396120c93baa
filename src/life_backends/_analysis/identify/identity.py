"""The result of `life.identify`, and its description in words."""

from dataclasses import dataclass
from math import gcd
from typing import Any, Literal

from ..._core.game import Boundary

Kind = Literal["still life", "oscillator", "spaceship", "dies", "settles", "grows", "unknown"]

# The usual names of the commonest objects in Conway's Life, by apgcode.
COMMON_NAMES = {
    "xs4_33": "block",
    "xp2_7": "blinker",
    "xs6_696": "beehive",
    "xq4_153": "glider",
    "xs7_2596": "loaf",
    "xs5_253": "boat",
    "xs6_356": "ship",
    "xs4_252": "tub",
    "xs8_6996": "pond",
    "xs7_25ac": "long boat",
    "xs12_g8o653z11": "ship-tie",
    "xp2_7e": "toad",
    "xp2_318c": "beacon",
    "xs6_25a4": "barge",
    "xs14_g88m952z121": "half-bakery",
    "xs8_69ic": "mango",
    "xs7_178c": "eater",
    "xs8_25ak8": "long barge",
    "xs6_39c": "aircraft carrier",
    "xs14_69bqic": "paperclip",
    "xs8_35ac": "long ship",
    "xs9_31ego": "integral sign",
    "xs8_3pm": "shillelagh",
    "xs10_g8o652z01": "boat-tie",
    "xs6_bd": "snake",
    "xs14_g88b96z123": "big S",
    "xs16_g88m996z1221": "bipond",
    "xs9_178ko": "trans-boat with tail",
    "xs9_4aar": "hat",
    "xs8_178k8": "tub with tail",
    "xs8_312ko": "canoe",
    "xs18_rhe0ehr": "dead spark coil",
    "xp2_2a54": "clock",
    "xp8_gk2gb3z11": "figure eight",
    "xq4_6frc": "lightweight spaceship",
    "xq4_27dee6": "middleweight spaceship",
    "xq4_27deee6": "heavyweight spaceship",
    "xp15_4r4z4r4": "pentadecathlon",
    "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401": "pulsar",
}


@dataclass(frozen=True)
class Identity:
    """What a pattern is, or what becomes of it, as found by `identify`.

    An attribute that does not apply to the pattern's `kind` is None. `str` describes the result in
    words.

    Attributes:
        kind: "still life", "oscillator", "spaceship", "dies", "settles", "grows" or "unknown".
            "grows" and "unknown" are only observed, and the other kinds are proved.
        period: The pattern's period. For "settles", the period of the objects that stay behind.
            For "grows", the period of the gun or puffer, or None if the growth is quadratic.
        displacement: `[dx, dy]`, how far a spaceship moves right and down in one period.
        speed: A spaceship's speed, such as "c/4 diagonal", where c is one cell per generation.
        apgcode: The canonical name on Catagolue of a still life, oscillator or spaceship.
        lifespan: The generation at which the pattern dies, or from which it is periodic apart from
            escaping spaceships.
        population: The number of live cells at generation `lifespan`.
        objects: For "settles", the number of remaining objects of each apgcode, commonest first.
        observed_for: For "grows" and "unknown", the number of generations that were observed.
        boundary: Where the pattern ran: "plane", "dead" or "torus".
        width: The width of the grid, or None on the plane.
        height: The height of the grid, or None on the plane.

    Example:
        >>> import life_backends as life
        >>> found = life.identify("blinker")
        >>> found.kind, found.period
        ('oscillator', 2)
        >>> print(found)
        An oscillator of period 2
        apgcode xp2_7 (blinker)
        It ran on the plane.
    """

    kind: Kind
    period: int | None = None
    displacement: list[int] | None = None
    speed: str | None = None
    apgcode: str | None = None
    lifespan: int | None = None
    population: int | None = None
    objects: dict[str, int] | None = None
    observed_for: int | None = None
    boundary: Boundary = "plane"
    width: int | None = None
    height: int | None = None

    def __str__(self) -> str:
        lines = [self._headline()]
        if self.apgcode:
            lines.append(f"apgcode {_with_name(self.apgcode)}")
        lines += [f"{count:6}  {_with_name(code)}" for code, count in (self.objects or {}).items()]
        return "\n".join([*lines, f"It ran on {self._describe_boundary()}."])

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        """Display the result in words in IPython and Jupyter."""
        printer.text(str(self))

    def _describe_boundary(self) -> str:
        if self.boundary == "plane":
            return "the plane"
        grid = "a torus" if self.boundary == "torus" else "a grid with dead edges"
        return f"{grid}, {self.width}x{self.height}"

    def _headline(self) -> str:
        observed = f"observed for {self.observed_for} generations"
        match self.kind:
            case "still life":
                return "A still life"
            case "oscillator":
                return f"An oscillator of period {self.period}"
            case "spaceship":
                moves = f"in which it moves by {self.displacement}"
                return f"A spaceship of speed {self.speed} and period {self.period}, {moves}"
            case "dies":
                return f"Dies at generation {self.lifespan}"
            case "settles":
                end = f"generation {self.lifespan} with {self.population} cells"
                if not self.objects:
                    end += f", in a cycle of period {self.period}"
                return f"Settles at {end}"
            case "grows":
                how = f"with period {self.period}" if self.period else "quadratically"
                return f"Grows {how} ({observed}, and not proved)"
            case "unknown":
                return f"Unknown: still changing, with no period and no steady growth ({observed})"


def periodic_identity(period: int, dx: int, dy: int, apgcode: str | None = None) -> Identity:
    """Describe a pattern that reappears after `period` generations, shifted by (`dx`, `dy`)."""
    if dx or dy:
        return Identity("spaceship", period, [dx, dy], format_speed(dx, dy, period), apgcode)
    return Identity("still life" if period == 1 else "oscillator", period, apgcode=apgcode)


def format_speed(dx: int, dy: int, period: int) -> str:
    """Write a spaceship's speed as LifeWiki does, such as "2c/5 orthogonal" or "(2,1)c/6".

    The fraction is in lowest terms, and c stands for one cell per generation.
    """
    divisor = gcd(dx, dy, period)
    shorter, longer = sorted((abs(dx) // divisor, abs(dy) // divisor))
    denominator = f"/{period // divisor}" if period > divisor else ""
    if 0 < shorter < longer:
        return f"({longer},{shorter})c{denominator}"
    direction = "diagonal" if shorter else "orthogonal"
    return f"{longer if longer > 1 else ''}c{denominator} {direction}"


def _with_name(apgcode: str) -> str:
    return f"{apgcode} ({COMMON_NAMES[apgcode]})" if apgcode in COMMON_NAMES else apgcode
