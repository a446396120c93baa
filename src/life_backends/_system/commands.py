"""Command lines as text. On Windows a backslash is part of a path, and only " quotes."""

import os
import shlex
import subprocess

IS_WINDOWS = os.name == "nt"


def split_command(command: str) -> list[str]:
    """Raises ValueError if a quotation is not closed."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if IS_WINDOWS:
        words.escape, words.quotes = "", '"'
    return list(words)


def join_command(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if IS_WINDOWS else shlex.join(words)
