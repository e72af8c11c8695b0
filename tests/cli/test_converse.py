import json

import pytest

from support.commands import run, vocal
from support.voice import script
from vocal.audio import files
from vocal.audio.samples import Audio


@pytest.fixture
def answer(tmp_path):
    def save(*parts):
        files.write(
            path := tmp_path / f"{len(list(tmp_path.iterdir()))} in.wav", [Audio(script(*parts), 16_000)]
        )
        return path

    return save


@pytest.fixture
def no_portaudio(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    return {"PYTHONPATH": str(tmp_path / "lib")}


def test_a_turn_through_files_opens_no_device(answer, tmp_path, recognizer, service, no_portaudio):
    arguments = [
        "--say",
        "-",
        "--input",
        answer("Show me the results."),
        "--output",
        tmp_path / "out.mp3",
        "--json",
    ]
    done = run(
        "converse",
        *arguments,
        input="\ufeffWhat should we `work` on next?\r\n",
        env=service.environment | no_portaudio,
    )
    result = json.loads(done.stdout)
    assert result.pop("latency_ms").keys() == {"first_audio", "endpointing", "stt"}
    assert result == {
        "outcome": "speech",
        "text": "Show me the results.",
        "raw_text": "Show me the results.",
        "arrived": "answer",
        "interrupted": False,
        "spoken": "What should we work on next?",
        "unspoken": "",
        "half_duplex": False,
    }
    assert done.stderr == "listening\n"
    assert "work on next" in recognizer.transcribe(files.read(tmp_path / "out.mp3")).text


@pytest.mark.parametrize(("said", "marker"), [("Goodbye.", "[voice-stopped]\n"), (1, "[voice-silence]\n")])
def test_the_other_endings(answer, service, said, marker):
    done = run("converse", "--input", answer(said), env=service.environment)
    assert (done.returncode, done.stdout) == (0, marker)


def test_with_no_portaudio_a_turn_names_the_fix(no_portaudio, service):
    done = run("converse", env=no_portaudio | service.environment)
    assert done.returncode == 4 and done.stdout.startswith("[voice-error]\n")
    assert done.stderr.startswith("Error: PortAudio") and "libportaudio2" in done.stderr


def test_a_portaudio_that_cannot_start_is_not_called_missing(no_portaudio, service, tmp_path):
    (tmp_path / "lib/sounddevice.py").write_text("raise Exception('Error initializing PortAudio')")
    done = run("converse", env=no_portaudio | service.environment)
    assert done.returncode == 4 and "sound server" in done.stderr and "Install" not in done.stderr


def test_no_segment_ends_after_the_recording(tmp_path):
    path = tmp_path / "tight.wav"
    path.write_bytes(files.wav_bytes(Audio(script("Open the door."), 16_000)))
    result = json.loads(vocal("transcribe", path, "--json").stdout)
    assert 0.5 < result["segments"][-1]["end"] <= result["duration_s"]


def test_with_no_portaudio_the_demo_still_holds_its_turn(no_portaudio, service, recognizer):
    done = vocal("converse", "--demo", env=no_portaudio | service.environment)
    assert "libportaudio2" in done.stderr and "update the documentation" in done.stdout
    from pathlib import Path

    saved = Path(done.stdout.splitlines()[-1].partition("saved as ")[2])
    assert "work on next" in recognizer.transcribe(files.read(saved)).text


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        (["converse", "--input", "gone.wav"], 1, "gone.wav"),
        (["converse", "--max-wait", "-3"], 1, "maxWait"),
        (["converse", "--tts", "elevenlabs", "--rate", "200"], 2, "--rate"),
        (["converse", "--say", "Hello", "--output", "a.midi"], 1, "a.midi"),
        (["tts_local", "-t", "🎉"], 1, "nothing to say"),
        (["tts_local", "-t", "Hello", "--rate", "900"], 1, "localRate"),
        (["tts_local"], 2, "no text"),
        (["stt_local", "--file", "a.wav", "--vad"], 2, "not allowed"),
        (["stt_local", "--max-wait", "3"], 2, "need --vad"),
        (["vocal_cli", "shout"], 2, "shout"),
    ],
)
def test_bad_input_gets_a_cause_and_a_fix(command, code, cause, tmp_path):
    done = run(*command, cwd=tmp_path)
    message, fix = done.stderr.splitlines()
    assert done.returncode == code and message.startswith("Error: ") and cause in message and fix
    assert list(tmp_path.iterdir()) == []


def test_text_may_start_with_a_dash(tmp_path, recognizer):
    done = run("tts_local", "-t", "--force is the wrong option", "-o", "a b.wav", cwd=tmp_path)
    assert done.stdout == f"{tmp_path / 'a b.wav'}\n"
    assert "option" in recognizer.transcribe(files.read(tmp_path / "a b.wav")).text


def test_transcribe_gives_a_line_for_each_file_in_order(answer, no_portaudio):
    done = vocal(
        "transcribe",
        answer("What should we work on next?"),
        "gone.wav",
        answer(1),
        answer("Show me the results."),
        "--json",
        env=no_portaudio,
    )
    texts = [json.loads(line)["text"] for line in done.stdout.splitlines()]
    assert texts == ["What should we work on next?", "", "", "Show me the results."]
    assert done.returncode == 1 and "gone.wav" in done.stderr


def test_stt_local_writes_subtitles(answer):
    lines = run("stt_local", "-f", answer(3, "Show me the results."), "--format", "srt").stdout.splitlines()
    assert lines[0] == "1" and lines[1].startswith("00:00:03,0") and lines[2] == "Show me the results."
