import os
import signal

import pytest
from hypothesis import settings
from support import EVERYTHING

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, so the tests that send one would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Open MPI 4 and 5 refuse root, and more ranks than cores, unless they are told otherwise.
os.environ |= {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def pytest_collection_modifyitems(config, items):
    if not EVERYTHING:
        config.hook.pytest_deselected(
            items=[i for i in items if i.get_closest_marker("takes_long")]
        )
        items[:] = [item for item in items if not item.get_closest_marker("takes_long")]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, outside the checkout."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # it would turn children's timing off
