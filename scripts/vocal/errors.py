"""Failures that a user can act on. Each says what happened, what to do, and its exit code."""


class VocalError(Exception):
    """A bad file or value, or anything without a better class."""

    exit_code = 1

    def __init__(self, message: str, fix: str) -> None:
        # Both may quote bad input, such as half of a surrogate pair, which no stream or response can encode.
        self.message, self.fix = (text.encode(errors="backslashreplace").decode() for text in (message, fix))
        super().__init__(self.message)


class UsageError(VocalError):
    """The options make no sense together, or the provider can't honour one."""

    exit_code = 2


class RemoteError(VocalError):
    """A remote provider is unreachable, refuses the request, or keeps failing."""

    exit_code = 3

    def __init__(
        self,
        message: str,
        fix: str,
        *,
        status: int | None = None,
        retryable: bool = False,
        retry_after_s: float | None = None,
    ) -> None:
        super().__init__(message, fix)
        self.status = status
        self.retryable = retryable
        self.retry_after_s = retry_after_s


class UnavailableError(VocalError):
    """An engine, model or audio device is missing or was lost."""

    exit_code = 4
