"""Commands run in this process, and real speech that is made once."""

import json

from support import voice
from vocal.audio import files
from vocal.audio.samples import SPEECH_RATE_HZ, Audio
from vocal.cli import main, runner
from vocal.providers.piper import Piper

PASSAGE = "The ferry left the harbour at dawn. By noon, the passengers could see the church tower."


def vocal(capsys, command, *arguments):
    """What the command printed: its lines, or with --json its value. Errors are raised."""
    capsys.readouterr()
    parser = runner.parser_for(main.COMMANDS[command][0], command=command, profile=None)
    args = parser.parse_args(list(map(str, arguments)))
    args.run(args)
    out = capsys.readouterr().out
    return json.loads(out) if "--json" in arguments else out.splitlines()


def spoken(text=PASSAGE):
    return Audio(voice.spoken(text), SPEECH_RATE_HZ)


def recording(path, text=PASSAGE):
    files.write(path, [spoken(text)])
    return path


def replay(monkeypatch, change=lambda text, audio: audio):
    """Make the local voice answer from `spoken`, through `change`. Returns the texts that it is given."""
    asked = []

    def stream(self, text):
        asked.append(text)
        yield change(text, spoken(text))

    voice.loaded()  # While Piper can still load.
    monkeypatch.setattr(Piper, "load", lambda self: None)
    monkeypatch.setattr(Piper, "stream", stream)
    monkeypatch.setenv("VOCAL_LOCAL_TTS_ENGINE", "piper")
    return asked


def names(folder):
    """Everything in a folder, hidden files included."""
    return sorted(file.name for file in folder.iterdir())
