"""When garbage is collected, and how freed memory goes back to the system."""

import ctypes
import gc
import platform

_M_ARENA_MAX = -8  # from malloc.h
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def tune_memory() -> None:
    """Call it before any thread starts."""
    # Botsa leaves few cycles, and a full collection delays a command or a turn by 70 ms.
    gc.set_threshold(50_000)
    if _glibc:  # with a heap for each thread, a new engine cannot use what the last one freed
        _glibc.mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """Frees a replaced engine, which has cycles, and returns its pages to the system."""
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
