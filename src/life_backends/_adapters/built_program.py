from .program import ProgramAdapter  # FORWARD


def BuiltProgram(label, origin, files, program, build) -> ProgramAdapter: return ProgramAdapter(program._replace(build=build), label, origin, files)  # type: ignore[no-untyped-def]  # FORWARD  # fmt: skip # noqa
