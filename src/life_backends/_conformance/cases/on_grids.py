from ..groups import DESCRIPTIONS as DESCRIPTIONS, GROUPS as GROUPS  # FORWARD  # fmt: skip # noqa
