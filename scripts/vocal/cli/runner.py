"""What every command shares: common flags, notes on stderr, errors, signals and the exit."""

import argparse
import importlib
import io
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from vocal import progress, shortage
from vocal.cli import bars
from vocal.errors import UnavailableError, UsageError, VocalError

STARTED_AT = time.monotonic()
CLEAN_UP_S = 30
log = logging.getLogger("vocal")


class Signalled(KeyboardInterrupt):
    """Raised in the main thread on SIGINT, SIGTERM or SIGHUP, so that `finally` blocks run."""

    def __init__(self, number: int) -> None:
        self.exit_code = 128 + number


_signalled: list[Signalled] = []


class Parser(argparse.ArgumentParser):
    """Has the common flags, as do its subparsers, and raises in place of exiting."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["allow_abbrev"] = False
        super().__init__(*args, **kwargs)
        common = self.add_argument_group("common options", argument_default=argparse.SUPPRESS)
        common.add_argument("--profile", metavar="NAME", help="use this profile's settings")
        common.add_argument("--quiet", action="store_true", help="no progress or notes")
        common.add_argument("--verbose", action="store_true", help="more notes, and tracebacks")

    def parse_known_args(self, args: Any = (), namespace: Any = None) -> Any:
        """Let text start with a dash, which argparse would take for an option."""
        words, joined = iter(args), []
        for word in words:
            action = self._option_string_actions.get(word)
            takes_text = action and action.dest in ("text", "say") and action.nargs is None
            value = next(words, None) if takes_text else None
            joined.append(
                f"{max(action.option_strings, key=len)}={value}" if action and value is not None else word
            )
        return super().parse_known_args(joined, namespace)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}.", f"Run `{self.prog} --help`.")


def report(error: VocalError) -> int:
    print(f"Error: {error.message}\n{error.fix}", file=sys.stderr)
    return error.exit_code


def explain(error: Exception) -> VocalError:
    """Any failure as a message and a fix."""
    log.debug("Traceback:", exc_info=error)
    # A signal that lands while an extension module loads comes out as an ImportError.
    if _signalled:
        raise _signalled[0]
    if isinstance(error, VocalError):
        return error
    if short := shortage.of_memory(error):
        return short
    if isinstance(error, ModuleNotFoundError):
        return UnavailableError(
            f"This environment lacks the module {error.name}.", "Run the command through bin/vocal."
        )
    if isinstance(error, OSError) and error.strerror:
        where = f": {error.filename}" if error.filename else ""
        return VocalError(f"{error.strerror}{where}.", "Check the path, its permissions and the free space.")
    return VocalError(f"{type(error).__name__}: {error}", "Run it again with --verbose, and report that.")


def _force_exit(number: int) -> None:
    os.write(2, b"Warning: exiting before the clean-up finished.\n")
    os._exit(128 + number)


def _on_signal(number: int, _frame: object) -> None:
    first_at = time.monotonic()

    def again(*_: object) -> None:
        # One Ctrl-C can arrive twice, from the terminal and through uv.
        if time.monotonic() - first_at > 0.1:
            _force_exit(number)

    for other in (signal.SIGINT, signal.SIGTERM):
        signal.signal(other, again)
    deadline = threading.Timer(CLEAN_UP_S, _force_exit, [number])
    deadline.daemon = True
    deadline.start()
    _signalled.append(Signalled(number))
    raise _signalled[0]


def parser_for(module: str, prog: str | None = None, **defaults: Any) -> Parser:
    """A command's parser. `add_arguments` can read `defaults` with `parser.get_default`."""
    command = importlib.import_module(module)
    parser = Parser(prog=prog, description=command.__doc__)
    parser.set_defaults(run=command.run, **defaults)
    command.add_arguments(parser)
    return parser


def _execute(module: str, argv: Sequence[str], prog: str | None, defaults: dict[str, Any]) -> int:
    common = argparse.Namespace(profile=None, quiet=False, verbose=False)
    args = parser_for(module, prog, **defaults).parse_args(argv, common)
    log.addHandler(logging.StreamHandler())
    log.propagate = False
    log.setLevel(logging.DEBUG if args.verbose else logging.WARNING if args.quiet else logging.INFO)
    if not args.quiet:
        progress.display.set(bars.bar)
    code: int | None = args.run(args)
    sys.stdout.flush()
    return code or 0


def _use_utf8() -> None:
    """Text is UTF-8 on the way in and out, whatever the locale says."""
    if sys.getfilesystemencoding() == "ascii":
        # The arguments and file names are already misread, and only a new interpreter can change that.
        os.environ["PYTHONUTF8"] = "1"
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)


def run(
    module: str, argv: Sequence[str] | None = None, *, prog: str | None = None, **defaults: Any
) -> NoReturn:
    """Run the command in `module` as the whole life of this process."""
    _use_utf8()
    # BLAS threads only fight the engines' own for the cores. This must precede numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # OpenMP's long default spin makes Whisper many times slower beside a build or another engine.
    os.environ.setdefault("GOMP_SPINCOUNT", "30000")
    # Where PYTHONDONTWRITEBYTECODE is set, compiling numpy anew would double every turn's start.
    sys.dont_write_bytecode = False
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _on_signal)
    try:
        try:
            code = _execute(module, sys.argv[1:] if argv is None else argv, prog, defaults)
        except BrokenPipeError:
            code = 128 + signal.SIGPIPE
        except Exception as error:
            code = report(explain(error))
    except KeyboardInterrupt as interrupt:
        code = getattr(interrupt, "exit_code", 130)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # The agent sees nothing before the exit. A normal one unloads the engines first, which takes
    # longer than a pause in conversation, and hangs in PortAudio if the sound server is frozen.
    os._exit(code)


def exit_with_parent() -> None:
    """End as on SIGTERM when the parent dies. SIGKILL to `uv run` would leave us holding the microphone."""
    parent = os.getppid()

    def watch() -> None:
        with suppress(ProcessLookupError):
            # If it died while Python was starting, we have been adopted from outside our session.
            adopted = os.getsid(0) not in (os.getpid(), os.getsid(parent))
            while not adopted and os.getppid() == parent:
                time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
