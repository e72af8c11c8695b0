"""Running out of memory, which each native library reports in its own way."""

import errno

from vocal.errors import UnavailableError

_SIGNS = ("bad_alloc", "bad allocation", "failed to allocate", "cannot allocate memory", "out of memory")


def of_memory(error: Exception) -> UnavailableError | None:
    """The error to show, if `error` says that the memory ran out."""
    is_named = isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
    if not (is_named or any(sign in str(error).lower() for sign in _SIGNS)):
        return None
    return UnavailableError(
        "vocal ran out of memory.",
        "Close other programs or raise this one's memory limit, or choose a smaller model, as with "
        "`vocal settings localSttModel=tiny.en`.",
    )
