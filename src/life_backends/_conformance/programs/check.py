from ..._adapters.program import ProgramAdapter  # FORWARD  # noqa
from ..program_check import Boundary, CheckOptions, Verdict, check_program as build_and_check  # type: ignore[attr-defined]  # FORWARD  # fmt: skip


def check_program(name: str, boundary: Boundary | None, options: CheckOptions) -> Verdict: return build_and_check(ProgramAdapter.from_name(name), boundary, options)  # FORWARD  # fmt: skip # noqa


__all__ = ["build_and_check", "check_program"]  # FORWARD  # fmt: skip
