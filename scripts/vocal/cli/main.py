"""`vocal COMMAND`. A command's module has `add_arguments(parser)` and `run(args)`."""

import os
import sys
from importlib.util import find_spec
from typing import NoReturn

from vocal import __version__, system
from vocal.cli import runner
from vocal.errors import UnavailableError, UsageError

COMMANDS = {
    "converse": ("vocal.cli.talk.converse", "speak, then listen for one turn"),
    "session": ("vocal.cli.talk.session", "keep the microphone open across turns"),
    "mcp": ("vocal.cli.hosts.mcp", "serve spoken turns to any agent over MCP"),
    "install": ("vocal.cli.hosts.install", "add vocal to an agent host"),
    "uninstall": ("vocal.cli.hosts.install", "take vocal out of an agent host, or of all"),
    "say": ("vocal.cli.talk.say", "speak Markdown as a person would"),
    "transcribe": ("vocal.cli.speech.transcribe", "turn recordings into text or subtitles"),
    "vocabulary": ("vocal.cli.speech.vocabulary", "list, add or remove terms that recognition expects"),
    "console": ("vocal.cli.setup.console", "tune vocal in a browser"),
    "doctor": ("vocal.cli.setup.doctor", "check engines, devices, keys and the service"),
    "settings": ("vocal.cli.setup.settings", "show or save preferences"),
    "me": ("vocal.cli.setup.me", "show, teach or erase what vocal knows of your voice"),
    "read-aloud": ("vocal.cli.talk.read_aloud", "have Claude Code's replies read aloud"),
    "hush": ("vocal.cli.talk.hush", "silence whatever is playing"),
    "up": ("vocal.cli.serving.service", "start the service in the background"),
    "down": ("vocal.cli.serving.service", "stop the service"),
    "restart": ("vocal.cli.serving.service", "stop the service and start it again"),
    "status": ("vocal.cli.serving.service", "report on the service"),
    "logs": ("vocal.cli.serving.service", "print the end of the service's log"),
    "serve": ("vocal.cli.serving.serve", "run the service in the foreground"),
    "generate": ("vocal.cli.studio.generate", "make an audio file"),
    "custom": ("vocal.cli.studio.generate", "make audio in a built-in voice"),
    "design": ("vocal.cli.studio.generate", "make audio in a voice that you describe"),
    "clone": ("vocal.cli.studio.generate", "make audio in a voice from a recording"),
    "batch": ("vocal.cli.studio.batch", "make an audio file for each line of a text file"),
    "voices": ("vocal.cli.studio.voices", "list, enroll or delete saved clone voices"),
    "speakers": ("vocal.cli.studio.catalogue", "list every voice that --voice takes"),
    "modes": ("vocal.cli.studio.catalogue", "list each provider's modes"),
    "deliveries": ("vocal.cli.studio.catalogue", "list delivery presets"),
    "models": ("vocal.cli.studio.models", "list, install or remove models"),
    "chat": ("vocal.cli.llm.chat", "talk with a language model"),
    "probe": ("vocal.cli.llm.probe", "check the configured language model"),
    "unit": ("vocal.cli.tutor.unit", "take a spoken language lesson"),
    "profiles": ("vocal.cli.setup.profiles", "list or validate profiles"),
    "sidecar": ("vocal.cli.serving.sidecar", "print how to run the service on another machine"),
    "bench": ("vocal_bench.cli.bench", "measure turn-taking, recognition and synthesis"),
    "corpus": ("vocal_bench.cli.corpus", "prepare or validate a speech corpus"),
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
    elif system.here.has_mlx and not find_spec("mlx_whisper") and launch.find_uv():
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
