"""Python's values to the library's text and back, and its errors as exceptions."""
import json
import math
import re
from ctypes import c_char
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.typing import NDArray

from ._library import XylemArray, XylemPlace, XylemValue

Value = bool | int | float | str


class Error(Exception):
    """What the library reports. `path`, `line` and `column` give the place in the model, or are None."""

    def __init__(self, message: str, path: str | None = None, line: int | None = None,
                 column: int | None = None) -> None:
        super().__init__(message)
        self.path, self.line, self.column = path, line, column


class ModelError(Error):
    """The model cannot be read or compiled, or has failed."""


class UsageError(Error, ValueError):
    """An unknown name, a malformed value or a call at the wrong time. Nothing has changed."""


class Cancelled(Error):
    """The run was ended by `Simulation.cancel`."""


@dataclass(frozen=True)
class Picture:
    """A notebook shows it. `pixels` has rows from the top, with red, green, blue and alpha."""
    pixels: NDArray[numpy.uint8]
    png: bytes

    def __repr__(self) -> str:
        return f"<Picture {self.pixels.shape[1]}x{self.pixels.shape[0]}>"

    def _repr_png_(self) -> bytes:
        return self.png


def encode(text: str) -> bytes:
    if "\0" in text:
        raise UsageError(f"{text!r} has a null character")
    return text.encode(errors="surrogateescape")


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def error_at(kind: type[Error], message: bytes, place: XylemPlace) -> Error:
    text = decode(message).removeprefix("error: ").rstrip()
    return kind(text, decode(place.path), place.line, place.column) if place.path else kind(text)


def to_xl(value: object) -> str:
    if isinstance(value, (numpy.ndarray, numpy.generic)):
        value = value.tolist()
    if isinstance(value, str):
        return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'
    if isinstance(value, (list, tuple, range)):
        return "{" + ", ".join(map(to_xl, value)) + "}"
    if isinstance(value, (int, float)):
        return json.dumps(value)
    raise TypeError(f"a parameter is a number, a boolean, a string or a list of those, not {value!r}")


def from_xl(text: str) -> Any:
    brackets = {"{": "[", "}": "]"}
    return json.loads(re.sub(r'"(\\.|[^"\\])*"|[{}]', lambda part: brackets.get(part[0], part[0]), text),
                      strict=False)


def from_value(value: XylemValue) -> Value:
    text, number = decode(value.text), float(value.number)
    if math.isnan(number):
        return number if text == "NaN" else text
    if text in ("true", "false"):
        return bool(number)
    return int(text) if text.lstrip("-").isdigit() else number


def from_array(array: XylemArray) -> NDArray[Any]:
    shape, kind = array.shape[:array.dimensions], numpy.dtype(array.type.decode())
    size = math.prod(shape) * kind.itemsize
    data = bytearray((c_char * size).from_address(array.data) if size else b"")
    return numpy.frombuffer(data, kind).reshape(shape)
