from ..images import png_for_notebook as png_for_notebook  # FORWARD
