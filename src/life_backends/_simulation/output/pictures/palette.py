"""The colours of our pictures, by which an earlier one is known too."""

import re

import numpy as np

from ...._system.files import FileKind

DEAD, LIVE = (250, 250, 247), (22, 50, 92)
SHADES = 16
PALETTE = np.linspace(DEAD, LIVE, SHADES).round().astype(np.uint8).tobytes()
PICTURE = FileKind("a picture that this program drew", re.escape(PALETTE))
