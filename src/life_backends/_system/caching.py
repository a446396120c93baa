"""A cached property that is safe to use in a process that forks."""

import functools
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property(functools.cached_property):  # noqa: N801  (it replaces its namesake)
        """Compute an attribute on first use, without taking a lock.

        On Python 3.11, `functools.cached_property` holds one lock for all instances of a class. If
        a thread holds that lock when another thread forks, the child waits for it for ever. Python
        3.12 removed the lock, so this class can go when 3.11 is no longer supported.
        """

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            value = vars(instance)[self.attrname] = self.func(instance)
            return value
