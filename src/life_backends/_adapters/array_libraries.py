"""Moves cells between NumPy and PyTorch or JAX, whose arrays may be on a GPU and computed lazily.

Neither library is a dependency. Each is imported only for a user's step that works on its arrays.
"""

import importlib
from typing import Any, Literal

import numpy.typing as npt

ArrayLibrary = Literal["torch", "jax"]

DESCRIPTIONS: dict[ArrayLibrary, str] = {"torch": "a torch tensor", "jax": "a JAX array"}
LIBRARIES_BY_PACKAGE: dict[str, ArrayLibrary] = {"torch": "torch", "jax": "jax", "jaxlib": "jax"}


def library_of(value: object) -> ArrayLibrary | None:
    """Return "torch" for a PyTorch tensor, "jax" for a JAX array, and None for any other value."""
    package = type(value).__module__.partition(".")[0]
    return LIBRARIES_BY_PACKAGE.get(package) if hasattr(type(value), "__array__") else None


def device_of(array: Any) -> str | None:
    """Return the name of a torch tensor's accelerator, such as "cuda:0", or None if it has none."""
    is_accelerated = library_of(array) == "torch" and array.device.type != "cpu"
    return str(array.device) if is_accelerated else None


def dtype_of(array: Any) -> str:
    """Return the data type of a NumPy, PyTorch or JAX array, by NumPy's name such as "uint8"."""
    return str(array.dtype).removeprefix("torch.")


def from_numpy(array: npt.NDArray[Any], library: ArrayLibrary, device: str | None) -> Any:
    """Convert a NumPy array to a PyTorch tensor or a JAX array, and wait until the copy is done.

    `device` is where to put a PyTorch tensor, such as "cuda:0", or None for the CPU.
    """
    if library == "jax":
        return wait_for(importlib.import_module("jax.numpy").asarray(array))
    return wait_for(importlib.import_module("torch").from_numpy(array).to(device or "cpu"))


def to_numpy(value: Any) -> Any:
    """Convert a torch tensor or a JAX array to a NumPy array. Return any other value unchanged."""
    match library_of(value):
        case "torch":
            return value.numpy(force=True)  # this also works on a device, and with gradients
        case "jax":
            return value.__array__()
    return value


def wait_for(array: Any) -> Any:
    """Wait until PyTorch or JAX has finished computing `array`, and return the array."""
    if library_of(array) == "jax":
        array.block_until_ready()
    elif device_of(array):
        getattr(importlib.import_module("torch"), array.device.type).synchronize()
    return array
