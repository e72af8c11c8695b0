"""A client's way to a service, the main one or the MLX server: finding it, and coping with its failure."""

import http.client
import logging
import threading
import time
from collections.abc import Callable

from vocal import launch
from vocal.errors import RemoteError, VocalError
from vocal.providers.openai import Server
from vocal.service import control, record
from vocal.service.record import MAIN, Record

log = logging.getLogger(__name__)
FIRST_RETRY_S = 5.0
LONGEST_RETRY_S = 600.0
_WARM_S = 120.0
_LOOK_S, _WORKING_PERCENT = 1.0, 2.0


class ProviderError(RemoteError):
    """The service worked, and the remote provider behind it did not."""


class _Service(Server):
    def _refusal(self, route: str, response: http.client.HTTPResponse) -> RemoteError:
        reply = self.reply(response)
        error = reply.get("error", {}) if isinstance(reply, dict) else {}
        kind = ProviderError if response.status == 502 and "fix" in error else RemoteError
        return kind(
            error.get("cause", f"HTTP {response.status}."), error.get("fix", ""), status=response.status
        )


def _is_working(pid: int) -> bool:
    """Slow is not hung. A second copy of its model would only make an overloaded machine slower."""
    import psutil

    try:
        return bool(psutil.Process(pid).cpu_percent(_LOOK_S) >= _WORKING_PERCENT)
    except psutil.Error:
        return False


class Caller:
    def __init__(
        self,
        how: Callable[[], launch.Launch],
        name: str = MAIN,
        *,
        timeout_s: float,
        start_s: float = control.START_S,
        account: str | None = None,
    ) -> None:
        """`how` gives the command that starts the service, and is called only when one is needed."""
        self._how = how
        self._name = name
        self._timeout_s = timeout_s
        self._start_s = start_s
        self._account = account
        self._found: Record | None = None
        self._unfit: Record | None = None
        self.started: Record | None = None
        """The last service that was not there until this caller asked for it."""
        self._connecting = threading.Lock()
        self._retry_at: float | None = None
        """Set while the service is out of use."""
        self._retry_s = FIRST_RETRY_S
        self._reviving = threading.Lock()

    def connect(self, prefix: str = "") -> Server | None:
        """The service, started or replaced if need be. None if the one that is running does not fit."""
        with self._connecting:
            # A long-lived command outlives a service that went idle.
            found = record.read(self._name)
            if found and found == self._unfit:
                # After an update this process is the stale one. Replacing the service again would not help.
                return None
            if not found or not control.fits(found, self._account):
                found = control.ensure(self._how(), self._name, account=self._account, limit_s=self._start_s)
                self.started = found
                self._unfit = None if found else record.read(self._name)
            self._found = found
        return (
            _Service(found.url + prefix, found.token, 1, self._timeout_s, lambda: _is_working(found.pid))
            if found
            else None
        )

    def available(self, prefix: str) -> Server | None:
        """Like `connect`, for a client that can do without the service. None from a failure until it is back.

        It is brought back in the background, so that no turn waits on a service that failed before.
        """
        if (retry_at := self._retry_at) is not None:
            if time.monotonic() >= retry_at and self._reviving.acquire(blocking=False):
                threading.Thread(target=self._revive, name="revive-service", daemon=True).start()
            return None
        try:
            if server := self.connect(prefix):
                return server
        except (VocalError, OSError) as error:
            log.debug("No service: %s", error)
        self._retry_later()
        return None

    def _revive(self) -> None:
        try:
            if self.connect() and self._found:
                control.wait_until_warm(self._found, _WARM_S, self._name)
                self._retry_at = None
                return
            self._retry_later()
        except (VocalError, OSError) as error:
            self.failed(RemoteError(str(error), ""))
        finally:
            self._reviving.release()

    def _retry_later(self) -> None:
        self._retry_at = time.monotonic() + self._retry_s
        self._retry_s = min(2 * self._retry_s, LONGEST_RETRY_S)

    def answers(self, timeout_s: float = 1.0) -> bool:
        return bool(self._found and control.health(self._found, timeout_s))

    def worked(self) -> None:
        self._retry_s = FIRST_RETRY_S

    def failed(self, error: RemoteError, *, patience_s: float = 1.0) -> None:
        """Put the service out of use, and end it if it is hung, since it would slow every later turn too."""
        log.debug("The service failed: %s", error)
        self._retry_later()
        found = self._found
        is_ours = found and found.background and record.read(self._name) == found
        if found and is_ours and error.status is None and not self.answers(patience_s):
            try:
                control.stop(found, self._name, patience_s=0)
            except VocalError as failure:
                log.debug("%s", failure)
