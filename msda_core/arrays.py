"""The array library that the maths runs on: NumPy or torch, through the array API."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from array_api_compat import array_namespace, device
from threadpoolctl import ThreadpoolController

from .errors import MsdaError, optional_package
from .options import BACKENDS

TORCH_ADVICE = (
    "pip installs it on Linux, 64-bit Intel Windows and Apple silicon. "
    "All but training and the torch backend work without it"
)

Array = Any  # a NumPy array or a torch tensor


@dataclass(frozen=True)
class Backend:
    name: str
    xp: Any
    device: Any

    def put(self, array: Array) -> Array:
        return self.xp.asarray(array, device=self.device)

    @property
    def singular_error(self) -> type[Exception]:
        return import_module(self.name).linalg.LinAlgError

    @contextmanager
    def one_thread(self) -> Iterator[None]:
        """Our matrices are small: a thread pool gains nothing, and on busy cores it loses 20-fold."""
        _keep_freed_memory()
        if self.name == "numpy":
            with _thread_pools().limit(limits=1, user_api="blas"):
                yield
            return
        import torch

        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(before)


def choose_backend(name: str | None = None, device_name: str | None = None) -> Backend:
    """NumPy, which starts at once, unless torch or a device other than the CPU is asked for."""
    on_cpu = device_name in (None, "cpu")
    name = name or ("numpy" if on_cpu else "torch")
    if name not in BACKENDS:
        raise MsdaError(f"the backend is {' or '.join(BACKENDS)}, not {name!r}")
    if name == "numpy":
        if not on_cpu:
            raise MsdaError(f"NumPy runs on the CPU only: {device_name!r} needs the torch backend")
        return Backend(name, import_module("array_api_compat.numpy"), "cpu")
    torch = optional_package("torch", TORCH_ADVICE)

    try:
        probe = torch.zeros(1, dtype=torch.float64, device=device_name or "cpu")
        probe.cpu()
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise MsdaError(f"torch cannot use device {device_name!r}: {str(error).splitlines()[0]}") from None
    return Backend(name, import_module("array_api_compat.torch"), probe.device)


_namespaces: dict[type, Any] = {}


def namespace(array: Array) -> Any:
    """`array_namespace`, remembered: the look-up costs more than an operation on one drawing."""
    if type(array) not in _namespaces:
        _namespaces[type(array)] = array_namespace(array)
    return _namespaces[type(array)]


def array_like(like: Array, array: Any, dtype: Any = None) -> Array:
    """`array` in the library and on the device of `like`."""
    return namespace(like).asarray(array, device=device(like), dtype=dtype)


def zeros(like: Array, shape: tuple[int, ...]) -> Array:
    """Make an array of zeros in the same array library as another, so that a prior runs on NumPy or torch.

    Parameters
    ----------
    like : ndarray or Tensor
        Gives the library, the data type and the device.
    shape : tuple of int
        The new array's shape.

    Returns
    -------
    ndarray or Tensor

    Examples
    --------
    >>> zeros(np.ones(1, dtype=np.float32), (2,))
    array([0., 0.], dtype=float32)
    """
    if type(like) is np.ndarray:  # looking up the device would cost more than a small array does
        return np.zeros(shape, like.dtype)
    return namespace(like).zeros(shape, dtype=like.dtype, device=device(like))


def row_numbers(like: Array) -> Array:
    """(B, 1), so that `values[row_numbers(values), index]` gathers within each row."""
    return namespace(like).arange(like.shape[0], device=device(like))[:, None]


def diagonal_matrices(values: Array) -> Array:
    """(B, N) to (B, N, N)."""
    count, size = values.shape
    flat = zeros(values, (count, size * size))
    flat[:, :: size + 1] = values
    return flat.reshape(count, size, size)


def solve(matrices: Array, columns: Array) -> Array:
    """`linalg.solve`, without the compatibility layer's wrapper, which retries an import at every call."""
    return (np if isinstance(matrices, np.ndarray) else namespace(matrices)).linalg.solve(matrices, columns)


def scatter_sum(cells: Array, values: Array, size: int) -> Array:
    """Sums flat `values` into `size` cells. The array API has no such call, but both libraries do."""
    if isinstance(values, np.ndarray):
        return np.bincount(cells, values, size).astype(values.dtype, copy=False)
    return values.new_zeros(size).index_add(0, cells, values)


def detached(array: Array) -> Array:
    """The same values, with no gradient flowing back through them."""
    return array if isinstance(array, np.ndarray) else array.detach()


def to_numpy(array: Array) -> Array:
    return array if isinstance(array, np.ndarray) else array.detach().cpu().numpy()


@cache
def _keep_freed_memory() -> None:
    """Stops glibc from handing each large freed array back to the system, which triples our time.

    Freeing one large block raises its threshold for that (M_MMAP_THRESHOLD in mallopt(3)) to the block's
    size, up to 32 MB. The block is never written to, so it takes no memory.
    """
    np.empty(31 << 20, dtype=np.uint8)


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()
