"""What was found out about a pattern, and how to say it."""

from dataclasses import dataclass
from math import gcd
from typing import Any, Literal

from ..._core.game import Boundary

Kind = Literal["still life", "oscillator", "spaceship", "dies", "settles", "grows", "unknown"]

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
    """The result of `identify`. What does not apply to its kind is None."""

    kind: Kind
    period: int | None = None
    """Of the pattern; of what stays behind, if it settles; or of its engine, if it grows."""
    displacement: list[int] | None = None
    """How far a spaceship moves in one period: right, and down."""
    speed: str | None = None
    apgcode: str | None = None
    lifespan: int | None = None
    """The generation at which it dies, or from which its cells are periodic."""
    population: int | None = None
    objects: dict[str, int] | None = None
    """How many of each remain, by apgcode, the commonest first."""
    observed_for: int | None = None
    """The generations that were watched, if the answer is not proved."""
    boundary: Boundary = "plane"
    """Where the pattern ran: "plane", "dead" or "torus"."""
    width: int | None = None
    """The width of the grid, or None on the plane. `height` is its height."""
    height: int | None = None

    def __str__(self) -> str:
        lines = [self._headline()]
        if self.apgcode:
            lines.append(f"apgcode {_named(self.apgcode)}")
        lines += [f"{count:6}  {_named(code)}" for code, count in (self.objects or {}).items()]
        return "\n".join([*lines, f"It ran on {self._place()}."])

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        """How IPython and Jupyter show it."""
        printer.text(str(self))

    def _place(self) -> str:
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
                return (
                    f"Unknown: it is still changing, with no period and no even growth ({observed})"
                )


def speed_of(dx: int, dy: int, period: int) -> str:
    """As LifeWiki writes it, in lowest terms. c is one cell a generation."""
    common = gcd(dx, dy, period)
    less, more = sorted((abs(dx) // common, abs(dy) // common))
    over = f"/{period // common}" if period > common else ""
    if 0 < less < more:
        return f"({more},{less})c{over}"
    return f"{more if more > 1 else ''}c{over} {'diagonal' if less else 'orthogonal'}"


def _named(apgcode: str) -> str:
    return f"{apgcode} ({COMMON_NAMES[apgcode]})" if apgcode in COMMON_NAMES else apgcode
