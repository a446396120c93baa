"""Tells the user when code may have failed only because it ran in a scratch copy."""

import re

from .._system.errors import join_words, short_repr
from .._system.resources import format_bytes
from .._system.scratch import MAX_BYTES, MAX_FILES, ScratchCopy
from .verdict import Verdict

NOT_FOUND = re.compile(
    r"no such file|FileNotFound|no module named|: not found|cannot (find|open)", re.IGNORECASE
)
MAX_LINKS_SHOWN = 3


def notes_on_copy(copy: ScratchCopy, verdict: Verdict) -> list[str]:
    """Return notes on how the copy differs from the original, for a verdict other than a pass."""
    lacks = []
    if copy.is_cut_short:
        lacks.append(f"files beyond the nearest {MAX_FILES:,} and {format_bytes(MAX_BYTES)}")
    if copy.outside_links:
        links = [short_repr(str(link)) for link in copy.outside_links[:MAX_LINKS_SHOWN]]
        lacks.append(f"links that lead outside the folder, such as {join_words(links)}")
    if NOT_FOUND.search("\n".join([verdict.reason, *verdict.notes])):
        lacks.append("the surrounding folders and any virtual environment")
    notes = []
    if lacks:
        notes.append(
            f"The code ran in a copy of its folder, without {', or '.join(lacks)}. "
            "If it needs one of those, use an absolute path."
        )
    if not copy.allows_programs:
        notes.append(
            "The temporary folder is mounted noexec. If the code runs a program or loads a "
            "compiled library from its own folder, set TMPDIR to a folder that allows programs."
        )
    return notes
