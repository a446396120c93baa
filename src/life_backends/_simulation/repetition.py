from .run import cycle_at_limit  # FORWARD

repetition_in = cycle_at_limit  # FORWARD
