"""How a process ended, in one line."""

import re
import signal

from .errors import BackendFault, Crashed

# How Python, Java, JavaScript, C#, Ruby, Rust, Go and C++ announce an exception that nobody caught.
PREAMBLE = r'Exception in thread ".*" |Unhandled exception\. |Caused by: |Uncaught '
ANNOUNCEMENTS = (
    r"[\w.$]*(Error|Exception)\b(:.*| \[.*)?",
    r".*\(\w+Error\)",
    r".* panicked at .*",
    r"panic: .*",
    r"terminate called .*",
)
EXCEPTION = re.compile(f"({PREAMBLE})?(?P<what>{'|'.join(ANNOUNCEMENTS)})")
LONGEST_QUOTATION = 300


def exit_fault(status: int, stderr: bytes, kind: type[BackendFault] = BackendFault) -> BackendFault:
    if status < 0:
        cause = f"crashed with signal {-status} ({signal.strsignal(-status)})"
    else:
        cause = f"{'exited early' if kind is Crashed else 'exited'} with status {status}"
    lines = stderr.decode(errors="replace").strip().splitlines()
    if exception := _exception_in(lines):
        cause += f"; it raised {exception[:LONGEST_QUOTATION]}"
    elif lines:
        cause += f"; it last said: {lines[-1][:LONGEST_QUOTATION]}"
    fault = kind(cause)
    fault.signal = -status if status < 0 else None
    return fault


def _exception_in(lines: list[str]) -> str | None:
    """The last one, with the next line if that gives its place or its message."""
    for line, following in reversed(list(zip(lines, [*lines[1:], ""], strict=False))):
        if match := EXCEPTION.fullmatch(line.rstrip()):
            what, following = match["what"], following.strip()
            goes_on = what.endswith(":") or following.startswith(("at ", "what():"))
            return f"{what} {following}" if goes_on else what
    return None
