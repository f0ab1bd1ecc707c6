"""Events and spans from Python, through ctypes and <lttctf/lttctf.h>.

    lttctf record -e 'python:*' -- python3 binding.py

It asks pkg-config where the library is.
"""
import contextlib
import ctypes
import os
import subprocess
from typing import Any, Iterator

LEVEL_DEBUG = 7


class FieldSpec(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("type", ctypes.c_uint32),
                ("element", ctypes.c_uint32), ("count", ctypes.c_uint64),
                ("labels", ctypes.c_void_p)]


class Scalar(ctypes.Union):
    _fields_ = [("integer", ctypes.c_int64), ("real", ctypes.c_double),
                ("text", ctypes.c_char_p)]


class Value(ctypes.Structure):
    _fields_ = [("scalar", Scalar), ("length", ctypes.c_uint64)]


# LTTCTF_TYPE_BOOL, _DOUBLE, _STRING and _INT64
TYPE_CODES = {bool: 1, float: 3, str: 4, int: 0x27}

libdir = subprocess.check_output(["pkg-config", "--variable=libdir", "lttctf"])
library = ctypes.CDLL(os.fsdecode(libdir.strip()) + "/liblttctf.so.1")


def check(result: int) -> None:
    if result < 0:
        raise OSError(-result, os.strerror(-result))


def to_value(kind: type, value: Any) -> Value:
    if kind is str:
        return Value(Scalar(text=value.encode()))
    if kind is float:
        return Value(Scalar(real=value))
    if not -2**63 <= value < 2**63:
        raise OverflowError(f"{value} does not fit in 64 bits")
    return Value(Scalar(integer=value))


class Tracepoint:
    declare = library.lttctf_declare

    def __init__(self, name: str, /, **fields: type) -> None:
        specs = [FieldSpec(field.encode(), TYPE_CODES[kind])
                 for field, kind in fields.items()]
        self.kinds = list(fields.values())
        self.count = ctypes.c_size_t(len(specs))
        self.handle = ctypes.c_void_p()
        check(self.declare(ctypes.byref(self.handle), name.encode(),
                           LEVEL_DEBUG, (FieldSpec * len(specs))(*specs),
                           self.count))

    def pack(self, values: tuple[Any, ...]) -> Any:
        pairs = zip(self.kinds, values, strict=True)
        return (Value * len(values))(*(to_value(*pair) for pair in pairs))


class Event(Tracepoint):
    def __call__(self, *values: Any) -> None:
        if library.lttctf_enabled(self.handle):
            check(library.lttctf_record(self.handle, self.pack(values),
                                        self.count))


class Span(Tracepoint):
    declare = library.lttctf_declare_span

    @contextlib.contextmanager
    def __call__(self, *values: Any) -> Iterator[None]:
        span = (ctypes.c_uint64 * 8)()
        if library.lttctf_enabled(self.handle):
            check(library.lttctf_record_begin(self.handle, span,
                                              self.pack(values), self.count))
        try:
            yield
        finally:
            library.lttctf_record_end(span)


if __name__ == "__main__":
    sentence = Span("python:sentence", text=str)
    word = Event("python:word", text=str, length=int, share=float)

    text = "hello tracer"
    with sentence(text):
        for part in text.split():
            word(part, len(part), len(part) / len(text))
