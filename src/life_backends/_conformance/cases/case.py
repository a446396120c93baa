from ..case import Case as Case, atlas as atlas, isotropic_rules as isotropic_rules, random_cells as random_cells  # FORWARD  # fmt: skip # noqa
