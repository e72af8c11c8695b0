"""`vocal COMMAND`. A command's module has `add_arguments(parser)` and `run(args)`."""

import os
import sys
from importlib.util import find_spec
from typing import NoReturn

from vocal import __version__, environment
from vocal.cli import runner
from vocal.errors import UnavailableError, UsageError

COMMANDS = {
    "converse": ("converse", "speak, then listen for one turn"),
    "say": ("say", "speak Markdown as a person would"),
    "transcribe": ("transcribe", "turn recordings into text or subtitles"),
    "console": ("console", "tune vocal in a browser"),
    "doctor": ("doctor", "check engines, devices, keys and the service"),
    "settings": ("settings", "show or save preferences"),
    "read-aloud": ("read_aloud", "have Claude Code's replies read aloud"),
    "hush": ("hush", "silence whatever is playing"),
    "up": ("service", "start the service in the background"),
    "down": ("service", "stop the service"),
    "restart": ("service", "stop the service and start it again"),
    "status": ("service", "report on the service"),
    "logs": ("service", "print the end of the service's log"),
    "serve": ("serve", "run the service in the foreground"),
    "generate": ("generate", "make an audio file"),
    "custom": ("generate", "make audio in a built-in voice"),
    "design": ("generate", "make audio in a voice that you describe"),
    "clone": ("generate", "make audio in a voice from a recording"),
    "batch": ("batch", "make an audio file for each line of a text file"),
    "voices": ("voices", "list, enroll or delete saved clone voices"),
    "speakers": ("catalogue", "list built-in speakers"),
    "modes": ("catalogue", "list each provider's modes"),
    "deliveries": ("catalogue", "list delivery presets"),
    "models": ("models", "list, install or remove models"),
    "chat": ("chat", "talk with a language model"),
    "probe": ("probe", "check the configured language model"),
    "profiles": ("profiles", "list or validate profiles"),
    "sidecar": ("sidecar", "print how to run the service on another machine"),
    "bench": ("bench", "measure turn-taking, recognition and synthesis"),
    "corpus": ("corpus", "prepare or validate a speech corpus"),
}


def _usage() -> str:
    lines = "\n".join(f"  {name:<12}{summary}" for name, (_, summary) in COMMANDS.items())
    return f"usage: vocal COMMAND [options]\n\n{lines}\n\n`vocal COMMAND --help` lists a command's options."


def _move_to_script(command: str) -> None:
    """Hand over to a script's own environment where the installed package lacks what is needed.

    The package leaves out the benchmarks' libraries, and mlx-whisper because it would bring torch.
    """
    from vocal import launch

    if command == "bench" and not find_spec("jiwer"):
        script = "bench.py"
    elif environment.is_apple_silicon() and not find_spec("mlx_whisper") and launch.find_uv():
        script = "vocal_cli.py"
    else:
        return
    if os.environ.get("VOCAL_SCRIPT") != script:
        arguments = sys.argv[2:] if script == "bench.py" else sys.argv[1:]
        words, variables = launch.script(script, *arguments)
        os.execve(words[0], words, variables | {"VOCAL_SCRIPT": script})


def main() -> NoReturn:
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help", "help", "--version"):
        print(f"vocal {__version__}" if command == "--version" else _usage())
        sys.exit(0)
    if command not in COMMANDS:
        sys.exit(runner.report(UsageError(f"There is no command named {command}.", "Run `vocal --help`.")))
    try:
        _move_to_script(command)
    except UnavailableError as error:
        sys.exit(runner.report(error))
    runner.run(COMMANDS[command][0], sys.argv[2:], prog=f"vocal {command}", command=command)
