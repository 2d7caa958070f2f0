"""Runs plant models written in XL.

    model = xylem.Model("Spruce.rgg")
    spruce = model.simulation({"ang": 50}, seed=7).run(10)
    print(spruce.evaluate("count((* GU *))"), spruce.nodes("GU")["age"].mean())

The library works without Python's lock, so simulations in different threads run in parallel.
"""
from __future__ import annotations

import contextlib
import ctypes
import itertools
import os
import sys
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

from numpy.typing import NDArray

from . import _library as c
from ._library import library
from ._values import (Cancelled, Error, ModelError, Picture, UsageError, Value, decode, encode, error_at,
                      from_array, from_value, from_xl, to_xl)

__all__ = ["Cancelled", "Error", "Model", "ModelError", "Parameter", "Picture", "Simulation", "UsageError"]
__version__ = decode(library.xylem_version())

FilePath = str | os.PathLike[str]
Arrays = dict[str, NDArray[Any]]

_ERRORS: dict[int, type[Error]] = {c.FAILED: ModelError, c.MISUSED: UsageError, c.CANCELLED: Cancelled}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    comment: str


def _path(path: FilePath) -> bytes:
    return encode(os.fspath(path))


def _paths(paths: Sequence[FilePath]) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * (len(paths) + 1))(*map(_path, paths))


def _export(sides: int = 0, color_by: str | None = None, size: tuple[int, int] = (0, 0), samples: int = 0,
            camera: Sequence[float] = (), instancing: bool = False) -> c.XylemExport:
    if len(camera) not in (0, 2, 3):
        raise UsageError("a camera is (azimuth, elevation) or (azimuth, elevation, zoom)")
    return c.XylemExport(sides, instancing, *size, samples, len(camera) > 0, *camera,
                         color_by=encode(color_by) if color_by else None)


def _interruptibly(call: Callable[[], None], cancel: Callable[[], None]) -> None:
    """Python sees Ctrl-C only while its main thread is outside the library, so another makes the call."""
    errors: list[Exception] = []
    done = threading.Event()

    def work() -> None:
        try:
            call()
        except Exception as error:
            errors.append(error)
        finally:
            done.set()

    helper = threading.Thread(target=work)
    try:
        helper.start()
        # A signal that goes to another thread does not end a wait.
        while not done.wait(0.1):
            pass
    except BaseException:
        cancel()
        if helper.ident is not None:
            done.wait()
        raise
    if errors:
        raise errors.pop()


class Model:
    """A compiled model, which any number of simulations and threads can share."""

    def __init__(self, path: FilePath, text: str | None = None) -> None:
        """Reads the model at `path`, or takes `text` in place of that file."""
        source = (text or "").encode()
        self._handle = (library.xylem_load(_path(path)) if text is None else
                        library.xylem_load_text(_path(path), source, len(source)))
        if not self._handle:
            raise MemoryError
        weakref.finalize(self, library.xylem_unload, self._handle).atexit = False
        messages = library.xylem_messages(self._handle)
        if not library.xylem_is_valid(self._handle):
            errors = (item.place for item in self._list(library.xylem_diagnostic, c.XylemDiagnostic)
                      if not item.is_warning)
            raise error_at(ModelError, messages, next(errors, c.XylemPlace()))
        if messages:
            warnings.warn(decode(messages).rstrip(), stacklevel=2)

    def _list(self, function: Any, kind: type[ctypes.Structure]) -> Iterator[Any]:
        for index in itertools.count():
            if not function(self._handle, index, item := kind()):
                return
            yield item

    @property
    def parameters(self) -> list[Parameter]:
        return [Parameter(decode(item.name), decode(item.type), decode(item.comment))
                for item in self._list(library.xylem_parameter, c.XylemParameter)]

    @property
    def methods(self) -> list[str]:
        """Those that can be a step, the default one first."""
        names = (library.xylem_method(self._handle, index) for index in itertools.count())
        return list(map(decode, itertools.takewhile(bool, names)))

    def simulation(self, parameters: Mapping[str, object] | None = None, *, seed: int = 1, threads: int = 0,
                   max_nodes: int | None = None, max_megabytes: int | None = None,
                   folder: FilePath | None = None, allow: Sequence[FilePath] = (),
                   map_paths: Mapping[str, FilePath] | None = None,
                   output: TextIO | None = None) -> Simulation:
        """The model writes its files to `folder`, and prints to `output` or else the standard output."""
        options = library.xylem_default_options()
        options.seed, options.threads = seed, threads
        options.max_nodes = max_nodes or options.max_nodes
        options.max_megabytes = max_megabytes or options.max_megabytes
        options.working_folder = None if folder is None else _path(folder)
        options.allowed = _paths([allow] if isinstance(allow, str) else allow)
        options.path_maps = _paths([path for pair in (map_paths or {}).items() for path in pair])
        options.print = c.Print(lambda _, text, length: (output or sys.stdout).write(
            decode(ctypes.string_at(text, length))))
        options.notice = c.Notice(lambda _, line: print(decode(line), file=sys.stderr))
        simulation = Simulation(self, options)
        for name, value in (parameters or {}).items():
            simulation[name] = value
        return simulation


class Simulation:
    """One plant as it grows. `Model.simulation` makes it. It serves one thread at a time."""

    def __init__(self, model: Model, options: c.XylemOptions) -> None:
        handle = self._handle = library.xylem_new(model._handle, options)
        if not handle:
            raise MemoryError
        self._busy, self._freeing = threading.Lock(), threading.Lock()
        # The model and the callbacks must outlive the simulation.
        self._free = weakref.finalize(self, lambda *kept: library.xylem_free(handle), model, options)
        self._free.atexit = False

    @contextlib.contextmanager
    def _entered(self) -> Iterator[int]:
        if not self._busy.acquire(blocking=False):
            raise UsageError("the simulation is busy: give each thread its own")
        try:
            if not self._free.alive:
                raise UsageError("the simulation is closed")
            yield self._handle
        finally:
            self._busy.release()

    def _check(self, status: int) -> None:
        if status in _ERRORS:
            raise error_at(_ERRORS[status], library.xylem_error(self._handle),
                           library.xylem_error_place(self._handle))

    def _call(self, function: Callable[..., int], *arguments: object) -> None:
        def call() -> None:
            with self._entered() as handle:
                self._check(function(handle, *arguments))

        if threading.current_thread() is threading.main_thread():
            _interruptibly(call, self.cancel)
        else:
            call()

    def _arrays(self, function: Callable[..., int], *arguments: object) -> Arrays:
        arrays: Arrays = {}
        take = c.TakeArray(lambda _, array: arrays.update({decode(array[0].name): from_array(array[0])}))
        self._call(function, *arguments, take, None)
        return arrays

    def __setitem__(self, name: str, value: object) -> None:
        """Before the start, the constants that derive from the parameter follow."""
        with self._entered() as handle:
            self._check(library.xylem_set(handle, encode(name), encode(to_xl(value))))

    def __getitem__(self, name: str) -> Any:
        """Reading a parameter initializes the fields, so set the others first."""
        with self._entered() as handle:
            text = library.xylem_get(handle, encode(name))
            if text is None:
                self._check(c.FAILED if library.xylem_error_place(handle).path else c.MISUSED)
            return from_xl(decode(text))

    def run(self, steps: int | str) -> Simulation:
        """Takes a count of steps, or a plan such as "grow:10,prune"."""
        self._call(library.xylem_run, encode(str(steps)))
        return self

    def step(self, method: str | None = None) -> Simulation:
        self._call(library.xylem_step, None if method is None else encode(method))
        return self

    @property
    def steps(self) -> int:
        with self._entered() as handle:
            return int(library.xylem_steps_done(handle))

    @property
    def node_count(self) -> int:
        with self._entered() as handle:
            return int(library.xylem_node_count(handle))

    def values(self, expression: str) -> list[Value]:
        """All values of an XL query or other generator. A node is given as text."""
        values: list[Value] = []
        take = c.TakeValue(lambda _, value: values.append(from_value(value[0])))
        self._call(library.xylem_evaluate, encode(expression), take, None)
        return values

    def evaluate(self, expression: str) -> Any:
        """The value of an XL expression, or None if it has none."""
        values = self.values(expression)
        if len(values) > 1:
            raise UsageError(f"`{expression}` has {len(values)} values: values() gives them all")
        return values[0] if values else None

    def nodes(self, type: str | None = None) -> Arrays:
        """`id`, `parent`, `position`, `head`, `end` and the numeric fields, with a row for each node."""
        return self._arrays(library.xylem_nodes, None if type is None else encode(type))

    def mesh(self, *, sides: int = 0, color_by: str | None = None) -> Arrays:
        """`vertices` with their `normals` and `colors`, and `triangles` with the id of their `node`."""
        return self._arrays(library.xylem_mesh, _export(sides, color_by))

    def picture(self, *, size: tuple[int, int] = (640, 480), camera: Sequence[float] = (), samples: int = 0,
                color_by: str | None = None) -> Picture:
        arrays = self._arrays(library.xylem_picture, _export(0, color_by, size, samples, camera), None)
        return Picture(arrays["pixels"], arrays["png"].tobytes())

    def _repr_png_(self) -> bytes:
        return self.picture().png

    def export(self, path: FilePath, *, size: tuple[int, int] = (0, 0), camera: Sequence[float] = (),
               samples: int = 0, sides: int = 0, color_by: str | None = None,
               instancing: bool = False) -> None:
        """Writes the graph or the plant, as the extension says."""
        options = _export(sides, color_by, size, samples, camera, instancing)
        self._call(library.xylem_export, _path(path), options)

    def cancel(self) -> None:
        """From any thread: makes the running call, or else the next one, raise `Cancelled`."""
        with self._freeing:
            if self._free.alive:
                library.xylem_cancel(self._handle)

    def close(self) -> None:
        """Closes the model's files and frees the plant. Raises if anything was lost."""
        self._close(True)

    def _close(self, reports: bool) -> None:
        if not self._free.alive:
            return
        with self._entered() as handle:
            try:
                if reports:
                    self._check(library.xylem_finish(handle))
            finally:
                with self._freeing:
                    self._free()

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._close(kind is None)
