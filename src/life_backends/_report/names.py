"""Short forms of names, for the heads of columns and for legends."""

import re
from collections import Counter
from collections.abc import Collection


def short_names(names: Collection[str]) -> dict[str, str]:
    """Each loses its folders, unless it would then look like another. Nothing else is cut."""
    short = {name: re.sub(r"[^\s:]*[/\\](?=\S)", "", name) for name in names}
    counts = Counter(short.values())
    return {name: form if counts[form] == 1 else name for name, form in short.items()}
