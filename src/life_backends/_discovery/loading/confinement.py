"""Keeps someone's Python from changing anything outside the scratch folder.

We call functions that their author never did, with arguments of our own. This stops the accidents
that could follow. It does not see into compiled libraries, and is no sandbox.
"""

import os
import re
import sys
from pathlib import Path
from typing import Any

# Python's audit events, each with the number of leading arguments that are paths.
CHANGE_FILES = {
    **dict.fromkeys(["open", "shutil.rmtree", "sqlite3.connect"], 1),
    **dict.fromkeys(["os.chmod", "os.chown", "os.truncate", "os.utime"], 1),
    **dict.fromkeys(["os.mkdir", "os.remove", "os.rmdir"], 1),
    **dict.fromkeys(["os.link", "os.rename", "os.symlink"], 2),
}
REACH_OUT = {"os.exec", "os.spawn", "os.startfile", "os.system", "webbrowser.open"}
SEND = {"socket.connect", "socket.sendto"}
WATCHED = {*CHANGE_FILES, *REACH_OUT, *SEND, "subprocess.Popen"}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
CLEARS_THE_SCREEN = re.compile(r"(/bin/sh -c |.*cmd\.exe /c )?\"?(clear|cls)\"?")


def keep_within(scratch: Path) -> None:
    """It holds for the rest of this process's life, and in any that it forks."""
    writable = (scratch, Path("/dev/shm"), Path(os.path.realpath(os.devnull)))

    def is_outside(path: Any) -> bool:
        if isinstance(path, int):  # a file that is open already
            return False
        real = Path(os.path.realpath(os.fsdecode(path)))
        return not any(map(real.is_relative_to, writable))

    def is_refused(event: str, arguments: tuple[Any, ...]) -> bool:
        if event == "subprocess.Popen":
            return not _is_harmless(arguments[1], scratch)
        if event in SEND:  # a pool's own sockets have a path for an address
            return isinstance(arguments[1], tuple)
        if event == "open" and not arguments[2] & WRITING:
            return False
        return event in REACH_OUT or any(map(is_outside, arguments[: CHANGE_FILES[event]]))

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in WATCHED and is_refused(event, arguments):
            raise PermissionError(f"{event} would act outside the copy of its folder")

    sys.addaudithook(hook)


def _is_harmless(command: Any, scratch: Path) -> bool:
    """A program that came with the submission is part of it."""
    words = [command] if isinstance(command, str) else [*map(os.fsdecode, command)]
    program = Path(os.path.abspath(words[0]))  # noqa: PTH100  (it may be a link)
    is_its_own = program.is_relative_to(scratch) and program.is_file()
    return is_its_own or bool(CLEARS_THE_SCREEN.fullmatch(" ".join(words)))
