"""What differs between NumPy, PyTorch and CuPy. The last two are never imported from here."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

Array = Any


class Library:
    """NumPy, and whatever numpy.asarray takes."""

    name = "NumPy"
    channels_first = False

    def __init__(self, module: Any) -> None:
        self.module = module
        self.float32 = np.dtype("float32")
        self.kernel_types = {np.dtype(name) for name in ("uint8", "uint16", "float32")}
        self.grid_types = self.kernel_types | {np.dtype("float16")}
        self.pipeline_types = self.grid_types | {np.dtype("int8")}

    def checked(self, array: Array, field: str) -> Array:
        """The array itself, once it is known to hold real numbers."""
        if array.dtype.kind not in "buif":
            raise ValueError(f"{field}: it holds {array.dtype}, and not real numbers")
        return array

    def convert(self, array: Array, type_name: str) -> Array:
        return array.astype(type_name, copy=False)

    def empty(self, like: Array, shape: tuple[int, ...], type_name: str | None = None) -> Array:
        return np.empty(shape, type_name or like.dtype)

    def is_channels_last(self, array: Array) -> bool:
        """Of one with the axes (N, C, H, W)."""
        return bool(array.strides[1] == array.itemsize < array.strides[3] and array.shape[1] > 1)

    def empty_channels_last(self, like: Array, shape: tuple[int, ...]) -> Array:
        return self.empty(like, (shape[0], *shape[2:], shape[1])).transpose(0, 3, 1, 2)

    def packed_floats(self, array: Array) -> tuple[Array, int, bool, int]:
        """As contiguous float32 or float64: the array, its address, which of those, its device."""
        packed = np.require(
            array, np.float32 if array.dtype == np.float32 else np.float64, ["C", "A"]
        )
        return packed, packed.ctypes.data, packed.itemsize == 8, -1

    def is_ready(self, array: Array) -> bool:
        """Whether the kernels may take it as it is, if they know its type."""
        return bool(array.flags.aligned and min(array.strides, default=0) >= 0)

    def readable(self, array: Array) -> Array:
        """A copy only if the kernels cannot step through it."""
        return array if self.is_ready(array) else array.copy()

    def share_memory(self, first: Array, second: Array) -> bool:
        return bool(self.module.shares_memory(first, second))

    def note_change(self, array: Array) -> None:
        """Tells the library that the kernels write to it."""

    def export(self, array: Array) -> object:
        return array

    def is_on_gpu(self, array: Array) -> bool:
        return False

    def stream(self, array: Array) -> int:
        return 0

    def to_numpy(self, array: Array) -> Array:
        return array

    def to_stored(self, array: Array) -> tuple[Array, str]:
        """On the host with every bit, copied only if it must be, and the name of its type."""
        host = self.to_numpy(array)
        plain = np.float64 if host.dtype == np.longdouble else host.dtype.newbyteorder("=")
        host = np.require(host, plain, "A")
        return host, host.dtype.name

    def words(self, array: Array) -> Array:
        """A view with one more axis, which holds each value's bits in a type of the kernels."""
        return array[..., None].view(np.uint8 if array.itemsize == 1 else np.uint16)

    def like(self, array: Array, values: list[float]) -> Array:
        """On the host, in the array's type."""
        return np.array(values, array.dtype)


class CuPy(Library):
    name = "CuPy"

    def empty(self, like: Array, shape: tuple[int, ...], type_name: str | None = None) -> Array:
        with like.device:
            return self.module.empty(shape, type_name or like.dtype)

    def packed_floats(self, array: Array) -> tuple[Array, int, bool, int]:
        wanted = np.float32 if array.dtype == np.float32 else np.float64
        packed = self.module.ascontiguousarray(array, wanted)
        return packed, packed.data.ptr, packed.itemsize == 8, packed.device.id

    def is_ready(self, array: Array) -> bool:
        return bool(min(array.strides, default=0) >= 0)

    def export(self, array: Array) -> object:
        # The work goes on CuPy's own stream, so there is nothing for it to wait for.
        return array.__dlpack__(stream=-1)

    def is_on_gpu(self, array: Array) -> bool:
        return True

    def stream(self, array: Array) -> int:
        return int(self.module.cuda.get_current_stream(array.device.id).ptr)

    def to_numpy(self, array: Array) -> Array:
        return array.get()


class PyTorch(Library):
    name = "PyTorch"
    channels_first = True

    def __init__(self, module: Any) -> None:
        self.module = module
        self.float32 = module.float32
        self.kernel_types = {
            getattr(module, n) for n in ("uint8", "uint16", "float32") if hasattr(module, n)
        }
        self.grid_types = self.kernel_types | {module.float16, module.bfloat16}
        self.pipeline_types = self.grid_types | {module.int8}
        # Tensor.__dlpack__ and current_stream are Python, and would cost more than all the rest.
        self.export = module.utils.dlpack.to_dlpack  # type: ignore[method-assign]
        self.stream_of = getattr(
            module._C,
            "_cuda_getCurrentRawStream",
            lambda device: module.cuda.current_stream(device).cuda_stream,
        )

    def checked(self, array: Array, field: str) -> Array:
        if array.dtype not in self.kernel_types and array.is_complex():
            raise ValueError(f"{field}: it holds {array.dtype}, and not real numbers")
        if array.requires_grad and self.module.is_grad_enabled():
            raise ValueError(f"{field}: Warplens has no gradients; detach it, or use torch.no_grad")
        return array

    def convert(self, array: Array, type_name: str) -> Array:
        wanted = getattr(self.module, type_name)
        return array if array.dtype is wanted else array.to(wanted)

    def empty(self, like: Array, shape: tuple[int, ...], type_name: str | None = None) -> Array:
        # PyTorch reads lengths faster one by one than as a tuple.
        if type_name is None:
            return like.new_empty(*shape)
        return like.new_empty(*shape, dtype=getattr(self.module, type_name))

    def is_channels_last(self, array: Array) -> bool:
        strides = array.stride()
        return bool(strides[1] == 1 < strides[3] and array.shape[1] > 1)

    def empty_channels_last(self, like: Array, shape: tuple[int, ...]) -> Array:
        _, channels, height, width = shape
        strides = (height * width * channels, 1, width * channels, channels)
        return like.new_empty_strided(shape, strides)

    def packed_floats(self, array: Array) -> tuple[Array, int, bool, int]:
        is_double = array.dtype is not self.module.float32
        packed = self.readable(array.double() if is_double else array).contiguous()
        return packed, packed.data_ptr(), is_double, packed.get_device()

    def is_ready(self, array: Array) -> bool:
        return not (array.requires_grad or array.is_neg())

    def readable(self, array: Array) -> Array:
        return array.resolve_neg() if array.is_neg() else array

    def share_memory(self, first: Array, second: Array) -> bool:
        return bool(first.untyped_storage().data_ptr() == second.untyped_storage().data_ptr())

    def note_change(self, array: Array) -> None:
        # A backward pass that had saved it then fails, and gives no wrong gradient.
        if not array.is_inference():
            self.module.autograd.graph.increment_version(array)

    def is_on_gpu(self, array: Array) -> bool:
        return bool(array.is_cuda)

    def stream(self, array: Array) -> int:
        device = array.get_device()
        stream: int = self.stream_of(device) if device >= 0 else 0
        return stream

    def to_numpy(self, array: Array) -> Array:
        plain = array.detach().cpu()
        return (plain.float() if plain.dtype is self.module.bfloat16 else plain).numpy()

    def to_stored(self, array: Array) -> tuple[Array, str]:
        if array.dtype is self.module.bfloat16:
            return self.readable(array.detach()).cpu().view(self.module.int16).numpy(), "bfloat16"
        return super().to_stored(self.readable(array))

    def words(self, array: Array) -> Array:
        wide = array.element_size() > 1 and hasattr(self.module, "uint16")
        word = self.module.uint16 if wide else self.module.uint8
        return self.readable(array.detach()).unsqueeze(-1).view(word)

    def like(self, array: Array, values: list[float]) -> Array:
        return self.module.tensor(values, dtype=array.dtype)


NUMPY = Library(np)
_by_type: dict[type, Library] = {np.ndarray: NUMPY}


def _find_library(value: object) -> Library | None:
    for name, class_name, kind in (("torch", "Tensor", PyTorch), ("cupy", "ndarray", CuPy)):
        module = sys.modules.get(name)
        if module is not None and isinstance(value, getattr(module, class_name)):
            known = next((one for one in _by_type.values() if isinstance(one, kind)), None)
            return _by_type.setdefault(type(value), known or kind(module))
    return None


def ready_library(value: object) -> Library | None:
    """The library of an array that needs no copy and no check but that of its type.

    Calls take a short way with such arrays, as Operand and Output cost more than a launch.
    """
    library = _by_type.get(type(value))
    return library if library is not None and library.is_ready(value) else None


def library_of(value: object, field: str) -> tuple[Library, Array]:
    """The value as an array of some library."""
    library = _by_type.get(type(value)) or _find_library(value)
    if library is not None:
        return library, value
    if hasattr(value, "__cuda_array_interface__"):
        raise ValueError(
            f"{field}: wrap it with torch.from_dlpack or cupy.from_dlpack, which copy nothing"
        )
    try:
        return NUMPY, np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{field}: {error}") from None


class Operand:
    """An array on its way to the kernels."""

    __slots__ = ("array", "library")

    def __init__(self, value: object, field: str) -> None:
        self.library, array = library_of(value, field)
        self.array = self.library.checked(array, field)

    def has_kernel_type(self) -> bool:
        return self.array.dtype in self.library.kernel_types

    def prepare(self, as_float: bool = False, keeps: set[Any] | None = None) -> object:
        """Converts and copies it only if it must, and exports it. `keeps` names more types."""
        library, array = self.library, self.array
        if as_float or array.dtype not in (keeps or library.kernel_types):
            array = library.convert(array, "float32")
        self.array = library.readable(array)
        return library.export(self.array)


class Output:
    """The caller's `out`, or a new array like `source`. The kernels write to `array`."""

    __slots__ = ("array", "given", "library")

    def __init__(
        self,
        source: Operand,
        out: Array | None,
        shape: tuple[int, ...],
        type_name: str | None = None,
    ) -> None:
        if out is None:
            self.library = source.library
            self.given = self.array = source.library.empty(source.array, shape, type_name)
            return
        self.library, array = library_of(out, "out")
        if array is not out and not isinstance(out, np.ndarray):
            raise ValueError("out: it must be an array")
        if tuple(array.shape) != shape:
            raise ValueError(f"out: its shape must be {shape}, not {tuple(array.shape)}")
        self.given = self.library.checked(out, "out")
        self.array = self.library.readable(out)
        self.library.note_change(out)

    def export(self) -> object:
        return self.library.export(self.array)

    def finish(self) -> Array:
        if self.array is not self.given:
            self.given[...] = self.array
        return self.given


def stream_for(*arrays: Operand | Output) -> int:
    """The current stream of the one library whose arrays are on a GPU."""
    found = None
    for one in arrays:
        if found is None:
            found = one if one.library.is_on_gpu(one.array) else None
        elif one.library is not found.library and one.library.is_on_gpu(one.array):
            raise ValueError(
                f"{found.library.name} and {one.library.name} each have their own stream; "
                "bring the CUDA arrays into one library with from_dlpack"
            )
    return 0 if found is None else found.library.stream(found.array)
