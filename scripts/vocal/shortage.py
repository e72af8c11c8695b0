"""Running out of memory, which each native library reports in its own way."""

import errno

from vocal.errors import UnavailableError

_SIGNS = ("bad_alloc", "bad allocation", "failed to allocate", "cannot allocate memory", "out of memory")
_LIKELY_SIGNS = ("failed to map segment", "can't start new thread")
"""These have other causes too, so the user is shown them."""


def of_memory(error: Exception) -> UnavailableError | None:
    """The error to show, if `error` says that the memory ran out."""
    said = str(error).lower()
    is_named = isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
    is_sure = is_named or any(sign in said for sign in _SIGNS)
    if not (is_sure or any(sign in said for sign in _LIKELY_SIGNS)):
        return None
    return UnavailableError(
        "vocal ran out of memory." if is_sure else f"vocal seems to have run out of memory: {error}.",
        "Close other programs or raise this one's memory limit, or choose a smaller model, as with "
        "`vocal settings localSttModel=tiny.en`.",
    )
