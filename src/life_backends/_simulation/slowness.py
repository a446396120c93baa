from .._backends.registry import warn_if_slow as warn_if_slow  # FORWARD
