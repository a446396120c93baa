"""The processes that a backend runs in: a worker of ours, or a job that a launcher started."""

import importlib
import os
from collections.abc import Collection
from types import ModuleType
from typing import TYPE_CHECKING

from .registry import BUILT_IN

if TYPE_CHECKING:
    from .._system.worker import Worker


def worker_for(name: str = "", is_confined: bool = False) -> "Worker":
    """A child process in which this backend can run. Without a name, a plain one."""
    from .._system.worker import Worker  # `life run` needs none, and should start quickly

    launchers = _launchers()
    head, colon, option = name.partition(":")
    command, defaults = None, {}
    if head in launchers:
        command = launchers[head].worker_command(option if colon else None)
        defaults = launchers[head].WORKER_DEFAULTS
    hidden = tuple(prefix for module in launchers.values() for prefix in module.JOB_VARIABLES)
    environment = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
    return Worker(command, defaults | environment, is_confined)


def join_launched_job(names: Collection[str]) -> None:
    """If a launcher started many of this process for one of these backends, only one returns."""
    for backend, launcher in _launchers().items():
        is_named = any(name.partition(":")[0] == backend for name in names)
        if is_named and launcher.launched_task():
            launcher.join_job()


def _launchers() -> dict[str, ModuleType]:
    return {
        name: importlib.import_module(entry.launcher, __package__)
        for name, entry in BUILT_IN.items()
        if entry.launcher
    }
