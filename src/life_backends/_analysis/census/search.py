from .result import Census as Census  # FORWARD
