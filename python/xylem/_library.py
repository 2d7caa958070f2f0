"""The declarations of xylem.h for ctypes."""
from ctypes import (CDLL, CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t,
                    c_uint32, c_void_p)
from pathlib import Path
from typing import Any

OK, FAILED, MISUSED, CANCELLED, EXITED = range(5)


class XylemPlace(Structure):
    _fields_ = [("path", c_char_p), ("line", c_int), ("column", c_int)]


class XylemDiagnostic(Structure):
    _fields_ = [("place", XylemPlace), ("message", c_char_p), ("is_warning", c_bool)]


class XylemParameter(Structure):
    _fields_ = [("name", c_char_p), ("type", c_char_p), ("comment", c_char_p), ("is_constant", c_bool),
                ("place", XylemPlace)]


class XylemValue(Structure):
    _fields_ = [("text", c_char_p), ("number", c_double), ("node", c_uint32)]


class XylemArray(Structure):
    _fields_ = [("name", c_char_p), ("type", c_char_p), ("dimensions", c_int), ("shape", c_size_t * 3),
                ("data", c_void_p)]


Print = CFUNCTYPE(None, c_void_p, c_void_p, c_size_t)
Notice = CFUNCTYPE(None, c_void_p, c_char_p)
TakeValue = CFUNCTYPE(None, c_void_p, POINTER(XylemValue))
TakeArray = CFUNCTYPE(None, c_void_p, POINTER(XylemArray))


class XylemOptions(Structure):
    _fields_ = [("seed", c_int64), ("threads", c_int), ("max_nodes", c_size_t), ("max_megabytes", c_size_t),
                ("times_rules", c_bool), ("is_plain", c_bool), ("working_folder", c_char_p),
                ("allowed", POINTER(c_char_p)), ("path_maps", POINTER(c_char_p)), ("context", c_void_p),
                ("print", Print), ("notice", Notice), ("after_step", c_void_p)]


class XylemExport(Structure):
    _fields_ = [("sides", c_int), ("instancing", c_bool), ("width", c_int), ("height", c_int),
                ("samples", c_int), ("has_camera", c_bool), ("azimuth", c_double), ("elevation", c_double),
                ("zoom", c_double), ("color_by", c_char_p)]


# The result, then the arguments.
SIGNATURES: dict[str, list[Any]] = {
    "version": [c_char_p],
    "load": [c_void_p, c_char_p],
    "load_text": [c_void_p, c_char_p, c_char_p, c_size_t],
    "unload": [None, c_void_p],
    "is_valid": [c_bool, c_void_p],
    "messages": [c_char_p, c_void_p],
    "diagnostic": [c_bool, c_void_p, c_size_t, POINTER(XylemDiagnostic)],
    "method": [c_char_p, c_void_p, c_size_t],
    "parameter": [c_bool, c_void_p, c_size_t, POINTER(XylemParameter)],
    "default_options": [XylemOptions],
    "new": [c_void_p, c_void_p, POINTER(XylemOptions)],
    "free": [None, c_void_p],
    "error": [c_char_p, c_void_p],
    "error_place": [XylemPlace, c_void_p],
    "set": [c_int, c_void_p, c_char_p, c_char_p],
    "get": [c_char_p, c_void_p, c_char_p],
    "step": [c_int, c_void_p, c_char_p],
    "run": [c_int, c_void_p, c_char_p],
    "cancel": [None, c_void_p],
    "steps_done": [c_int64, c_void_p],
    "node_count": [c_size_t, c_void_p],
    "evaluate": [c_int, c_void_p, c_char_p, TakeValue, c_void_p],
    "export": [c_int, c_void_p, c_char_p, POINTER(XylemExport)],
    "finish": [c_int, c_void_p],
    "nodes": [c_int, c_void_p, c_char_p, TakeArray, c_void_p],
    "mesh": [c_int, c_void_p, POINTER(XylemExport), TakeArray, c_void_p],
    "picture": [c_int, c_void_p, POINTER(XylemExport), c_void_p, TakeArray, c_void_p],
}

# The build and `make install` put a link to the matching library beside this file.
library = CDLL(str(Path(__file__).with_name("libxylem.so")))
for name, (result, *arguments) in SIGNATURES.items():
    function = getattr(library, "xylem_" + name)
    function.restype, function.argtypes = result, arguments
