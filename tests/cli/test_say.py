import pytest

from support.commands import vocal
from support.elevenlabs_server import ElevenLabsServer
from support.quick_engines import Hummer
from vocal.audio import files
from vocal.settings import preferences

REPLY = "**Done.** The SQL key is `sk-ant-api03-Ab3dEf6hIj9lMn2p`."


def test_dry_run_prints_the_words_with_saved_pronunciations():
    preferences.save({"pronunciations": {"SQL": "squirrel"}})
    done = vocal("say", "-", "--dry-run", input=f"\ufeff# News\r\n{REPLY}\r\n")
    assert done.stdout == "News. Done. The squirrel key is redacted.\n"


@pytest.mark.parametrize("text", ["🎉", "```\n```", ""])
def test_nothing_to_say(text):
    done = vocal("say", text)
    assert (done.returncode, done.stderr.splitlines()[0]) == (1, "Error: There is nothing to say.")


@pytest.mark.parametrize("flags", [[], ["--verbatim"]])
def test_no_secret_is_uploaded(tmp_path, flags):
    with ElevenLabsServer(synthesizer=Hummer()) as server:
        arguments = ["say", REPLY, "--tts", "elevenlabs", "-o", tmp_path / "a.wav", *flags]
        done = vocal(*arguments, env=server.environment)
        sent = " ".join(request["text"] for request in server.seen("tts"))
    assert done.returncode == 0, done.stderr
    assert "redacted" in sent
    assert "Ab3d" not in sent
    assert ("**" in sent) == bool(flags)


def test_the_voice_says_no_markup(tmp_path, recognizer):
    done = vocal("say", "**All** the [tests](https://example.com) pass in `250ms`.", "-o", tmp_path / "a.wav")
    assert done.stdout == f"{tmp_path / 'a.wav'}\n"
    heard = recognizer.transcribe(files.read(tmp_path / "a.wav")).text.lower()
    assert "millisecond" in heard
    assert not any(word in heard for word in ("asterisk", "example", "http"))


def test_a_diff_on_its_input_is_told():
    diff = "--- a/app.py\n+++ b/app.py\n@@ -2 +2 @@ def clamp(x):\n-    if x < 0:\n+    if x <= 0:\n"
    done = vocal("say", "-", "--dry-run", input=diff.replace("\n+ ", "\n\x1b[32m+ "))
    assert done.stdout.endswith("adds one line. In clamp, less than becomes less than or equal.\n")
