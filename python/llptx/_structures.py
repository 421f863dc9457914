"""The structures of llptx.h."""

import ctypes


class Module(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("data", ctypes.c_char_p),
        ("size", ctypes.c_size_t),
        ("lazy", ctypes.c_int),
    )


class Result(ctypes.Structure):
    _fields_ = (
        ("ptx", ctypes.c_void_p),
        ("ptx_size", ctypes.c_size_t),
        ("log", ctypes.c_void_p),
        ("log_size", ctypes.c_size_t),
    )
