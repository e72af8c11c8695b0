import io
import os
import pty
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
import unicodedata
from pathlib import Path

import numpy as np
import pytest

from support.elevenlabs_server import ElevenLabsServer
from support.studio import PASSAGE, names, recording, replay, spoken, vocal
from vocal import launch, paths
from vocal.audio import files
from vocal.audio.samples import Audio, join
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal.providers import longform
from vocal.providers.piper import Piper
from vocal.session import speaking
from vocal.studio.quality import QualityError

TEXT = "The build is green."
BRIEF = "An old sailor with a hoarse, slow voice."


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "clip.wav"


@pytest.fixture(scope="module")
def eleven_server():
    class Voice:
        def stream(self, text):
            yield spoken(text)

    with ElevenLabsServer(Voice(), object()) as server:
        yield server


@pytest.fixture
def eleven(eleven_server, monkeypatch):
    eleven_server.reset()
    for name, value in (eleven_server.environment | {"VOCAL_TTS_PROVIDER": "elevenlabs"}).items():
        monkeypatch.setenv(name, value)
    return eleven_server


def test_a_real_clip_is_read_back_and_reported(capsys, out, recognizer):
    out = out.with_suffix(".mp3")
    report = vocal(capsys, "generate", "--text", PASSAGE, "--out", out, "--verify", "--json")
    with files.Recording(out) as clip:
        heard = longform.transcribe(clip, recognizer).text.lower()
    assert "passengers could see the church tower" in heard
    assert report["audioPath"] == str(out) and names(out.parent) == [out.name]
    assert report["durationSeconds"] == pytest.approx(clip.duration_s, abs=0.1)
    assert report["realtimeFactor"] == pytest.approx(clip.duration_s / report["wallSeconds"], rel=0.05)
    assert 0 < report["firstChunkMS"] < report["wallSeconds"] * 1000 and report["chunks"] == 2
    assert (report["mode"], report["variant"], report["finishReason"]) == ("custom", None, "completed")
    assert report["modelID"] == "en_US-ljspeech-medium"


def test_stdin_goes_to_a_new_file_in_the_data_folder(capsys, monkeypatch):
    replay(monkeypatch)
    made = []
    for _ in range(2):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
        made.append(vocal(capsys, "generate", "--no-stream", "--json"))
    assert len({report["audioPath"] for report in made}) == 2 and "firstChunkMS" not in made[0]
    assert Path(made[0]["audioPath"]).parent == paths.data_dir() / "outputs"


def test_text_files_as_people_save_them(capsys, monkeypatch, tmp_path, out):
    asked, text = replay(monkeypatch), "The café is open.\nCome in."
    source = tmp_path / "text.txt"
    windows = b"\xef\xbb\xbf\r\n" + text.replace("\n", "\r\n").encode() + b"\r\n\r\n"
    for data in (text.encode(), windows, unicodedata.normalize("NFD", text).encode()):
        source.write_bytes(data)
        assert vocal(capsys, "generate", "--text-file", source, "--out", out) == [str(out)]
    assert asked == [text] * 3
    for encoding in ("utf-16", "cp1252"):
        source.write_bytes(text.encode(encoding))
        with pytest.raises(VocalError, match="not UTF-8"):
            vocal(capsys, "generate", "--text-file", source)


@pytest.mark.parametrize(
    ("change", "flags", "cause"),
    [
        (lambda text, audio: Audio(audio.samples * 0, audio.rate_hz), [], "blank"),
        (lambda text, audio: Audio(np.append(audio.samples, np.float32("nan")), audio.rate_hz), [], "finite"),
        (lambda text, audio: spoken("Please close the door."), ["--verify"], "words differ"),
    ],
)
def test_a_faulty_clip_leaves_the_earlier_file(change, flags, cause, capsys, monkeypatch, out):
    replay(monkeypatch, change)
    out.write_bytes(b"earlier")
    with pytest.raises(QualityError, match=cause) as raised:
        vocal(capsys, "generate", "--text", TEXT, "--out", out, *flags)
    assert raised.value.exit_code == 1
    assert out.read_bytes() == b"earlier" and names(out.parent) == [out.name]


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_in_mid_generation_leaves_nothing(number, code, out):
    out.write_bytes(b"earlier")
    words, variables = launch.command("generate", "--text", f"{PASSAGE} " * 200, "--out", str(out))
    with subprocess.Popen(words, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(f.stat().st_size for f in out.parent.glob(".vocal-*")):
            time.sleep(0.02)
        process.send_signal(number)
        printed, notes = process.communicate()
    assert (process.returncode, printed) == (code, b"") and b"Traceback" not in notes
    assert out.read_bytes() == b"earlier" and names(out.parent) == [out.name]


def test_a_chapter_is_never_held_in_memory(capsys, monkeypatch, out):
    replay(monkeypatch)
    noise = np.random.default_rng(0)

    def stream(self, text):
        for _ in range(text.count(".")):
            yield Audio(noise.normal(0, 0.1, 16_000 * 3).astype(np.float32), 16_000)

    def most_bytes(passages):
        tracemalloc.start()
        vocal(capsys, "generate", "--text", f"{PASSAGE} " * passages, "--out", out)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    monkeypatch.setattr(Piper, "stream", stream)
    files.write(out, [spoken()])  # So that the imports are not counted.
    minute_bytes = 60 * 16_000 * 4
    short = most_bytes(2)
    assert most_bytes(12) - short < minute_bytes / 8


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["design", "--voice-brief", BRIEF], "no design mode. Use --provider elevenlabs or --provider mlx"),
        (["generate", "--reference", "a.wav"], "no clone mode"),
        (["generate", "--seed", "1"], "elevenlabs or mlx"),
        (["generate", "--variant", "quality"], "use mlx"),
        (["generate", "--delivery", "calm"], "mlx or openai"),
        (["generate", "--seed", "-1"], "whole number"),
        (["generate", "--provider", "mlx", "--language", "klingon"], "not a language code"),
        (["generate", "--provider", "mlx", "--language", "nl"], "does not speak"),
        (["generate", "--provider", "mlx", "--variant", "speed", "--model", "a/b"], "one of them"),
        (["design", "--provider", "mlx"], "--voice-brief"),
        (["clone", "--provider", "mlx"], "--reference"),
        (["clone", "--provider", "mlx", "--reference", "a.wav", "--delivery", "calm"], "delivery"),
        (["design", "--provider", "mlx", "--speaker", "Ryan"], "belongs to the custom mode"),
        (["custom", "--file", "a.txt", "--out-dir", "a"], "takes no --text"),
        (["custom", "--resume"], "needs both"),
    ],
)
def test_what_cannot_be_honoured_is_refused_before_anything_is_made(arguments, said, capsys):
    with pytest.raises(UsageError) as raised:
        vocal(capsys, *arguments, "--text", TEXT)
    assert said in f"{raised.value.message} {raised.value.fix}"
    assert not (paths.data_dir() / "outputs").exists()


@pytest.mark.parametrize("way", ["itself", "dots", "symlink", "hard link"])
def test_the_output_may_not_be_the_reference(way, eleven, capsys, tmp_path, out):
    reference = recording(tmp_path / "me.wav")
    before = reference.read_bytes()
    if "link" in way:
        (out.symlink_to if way == "symlink" else out.hardlink_to)(reference)
    out = {"itself": reference, "dots": tmp_path / "new/../me.wav"}.get(way, out)
    with pytest.raises(VocalError, match="being cloned"):
        vocal(capsys, "clone", "--reference", reference, "--text", TEXT, "--out", out)
    assert reference.read_bytes() == before and not eleven.seen("clone")


def test_elevenlabs_designs_a_voice_and_removes_it(eleven, capsys, out):
    flags = ["--voice-brief", BRIEF, "--seed", 7, "--language", "English", "--out", out, "--json"]
    assert vocal(capsys, "generate", "--text", TEXT, *flags)["mode"] == "design"
    assert eleven.seen("design")[0]["voice_description"] == BRIEF
    (request,) = eleven.seen("tts")
    assert (request["seed"], request["language_code"]) == (7, "en")
    assert eleven.seen("delete")[0]["voice_id"] == request["voice_id"] and len(eleven.voices) == 2


def test_elevenlabs_clones_a_saved_voice_once_for_a_batch(eleven, capsys, tmp_path):
    reference = recording(tmp_path / "me.flac")
    vocal(capsys, "voices", "enroll", "Me", "--reference", reference, "--transcript", PASSAGE)
    reference.unlink()
    (tmp_path / "lines.txt").write_text(f"{TEXT}\n{TEXT}\n")
    made = vocal(
        capsys, "clone", "--voice", "me", "--file", tmp_path / "lines.txt", "--out-dir", tmp_path / "o"
    )
    assert len(made) == len(eleven.seen("tts")) == 2
    assert len(eleven.seen("clone")) == len(eleven.seen("delete")) == 1


def test_nothing_is_uploaded_for_a_clip_that_cannot_be_made(eleven, capsys, tmp_path):
    noise = tmp_path / "noise.wav"
    files.write(noise, [Audio(np.random.default_rng(0).normal(0, 0.05, 80_000).astype(np.float32), 16_000)])
    with pytest.raises(VocalError, match="no speech"):
        vocal(capsys, "clone", "--reference", noise, "--text", TEXT)
    with pytest.raises(VocalError, match="Can't write"):
        vocal(
            capsys, "clone", "--reference", recording(tmp_path / "a.wav"), "-t", TEXT, "-o", noise / "b.wav"
        )
    assert not eleven.seen("clone")


def test_a_terminal_gets_a_picker(eleven, capsys, monkeypatch, out):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"9\n2\n{BRIEF}\n".encode())
    with (
        os.fdopen(terminal) as stdin,
        os.fdopen(os.dup(terminal), "w") as stderr,
        monkeypatch.context() as patch,
    ):
        patch.setattr(sys, "stdin", stdin)
        patch.setattr(sys, "stderr", stderr)
        assert vocal(capsys, "generate", "--text", TEXT, "--out", out) == [str(out)]
        shown = b""
        while b"Describe" not in shown:
            shown += os.read(keyboard, 4096)
    os.close(keyboard)
    assert b"3. clone" in shown and eleven.seen("design")[0]["voice_description"] == BRIEF


@pytest.mark.parametrize("flag", ["--stream", "--no-stream"])
def test_play_starts_early_only_when_streaming(flag, capsys, monkeypatch, out):
    replay(monkeypatch)
    halves, heard, began = np.array_split(spoken(TEXT).samples, 2), [], threading.Event()

    def stream(self, text):
        yield Audio(halves[0], 16_000)
        assert flag == "--no-stream" or began.wait(10)
        yield Audio(halves[1], 16_000)

    def play(chunks, settings):
        for chunk in chunks:
            heard.append((out.exists(), chunk.samples))
            began.set()

    monkeypatch.setattr(Piper, "stream", stream)
    monkeypatch.setattr(speaking, "play", play)
    vocal(capsys, "generate", "--text", TEXT, "--out", out, "--play", flag)
    assert heard[0][0] == (flag == "--no-stream")
    assert np.array_equal(join(samples for _, samples in heard), spoken(TEXT).samples)


def test_a_missing_speaker_does_not_cost_the_clip(capsys, monkeypatch, out):
    replay(monkeypatch)
    monkeypatch.setenv("VOCAL_OUTPUT_DEVICE", "no such speaker")
    with pytest.raises(UnavailableError):
        vocal(capsys, "generate", "--text", TEXT, "--out", out, "--play")
    assert capsys.readouterr().out == f"{out}\n" and out.exists()
