import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support.studio import PASSAGE, names, recording, spoken, vocal
from vocal import paths
from vocal.audio import files
from vocal.audio.samples import Audio
from vocal.errors import VocalError
from vocal.studio import voices


def test_a_voice_keeps_its_own_copy_until_it_is_deleted(capsys, tmp_path):
    original = recording(tmp_path / "take 1.m4a")
    saved = vocal(
        capsys, "voices", "enroll", "Zoë", "--reference", original, "--transcript", PASSAGE, "--json"
    )
    assert vocal(capsys, "voices", "list", "--json") == [saved] and saved["transcript"] == PASSAGE
    assert len(files.read(Path(saved["audioPath"]))) / 16_000 == pytest.approx(spoken().duration_s, abs=0.1)
    with pytest.raises(VocalError, match="already"):
        voices.enroll("ZOE\u0308", original)
    vocal(capsys, "voices", "delete", "zoë")
    assert vocal(capsys, "voices") == names(paths.data_dir() / "voices") == [] and original.exists()
    with pytest.raises(VocalError, match="no saved voice"):
        voices.load("Zoë")


@pytest.mark.parametrize("name", ["", ".", "..", "../a", "a/b", "a\\b", "~", "me.wav", "a\n", " a", "a" * 49])
def test_a_name_is_never_a_path(name, tmp_path):
    for action in (voices.load, voices.delete, lambda name: voices.enroll(name, tmp_path / "a.wav")):
        with pytest.raises(VocalError, match="can't be a voice's name"):
            action(name)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: s * 0, "no speech"),
        (lambda s: s[:16_000], "too short"),
        (lambda s: np.clip(s * 16, -1, 1), "clipped"),
        (lambda s: np.resize(s, 16_000 * 121), "limit of 2 minutes"),
    ],
)
def test_an_unusable_recording_is_not_saved(change, cause, tmp_path):
    files.write(tmp_path / "a.wav", [Audio(change(spoken().samples), 16_000)])
    with pytest.raises(VocalError, match=cause):
        voices.enroll("me", tmp_path / "a.wav")
    assert voices.saved() == []


def test_a_faint_recording_is_speech(tmp_path):
    files.write(tmp_path / "a.wav", [Audio(spoken().samples * np.float32(0.01), 16_000)])
    assert voices.enroll("अनीता", tmp_path / "a.wav").name == "अनीता"


def test_a_damaged_voice_hides_no_other_and_can_be_deleted(tmp_path):
    broken, _ = (voices.enroll(name, recording(tmp_path / "a.wav")) for name in ("a", "b"))
    (broken.recording.parent / "voice.json").write_text("{")
    assert [voice.name for voice in voices.saved()] == ["b"]
    with pytest.raises(VocalError, match="damaged"):
        voices.load("a")
    voices.delete("a")
    assert names(paths.data_dir() / "voices") == ["b"]


def test_the_lists(capsys):
    modes = {row["name"]: row["providers"] for row in vocal(capsys, "modes", "--json")}
    assert modes["design"] == modes["clone"] == ["elevenlabs", "mlx"] and len(modes["custom"]) == 5
    assert vocal(capsys, "speakers", "list", "--provider", "mlx")[0] == "Ryan\tmlx\tEnglish"
    assert "calm" in [row["name"] for row in vocal(capsys, "deliveries", "--json")]
    with pytest.raises(VocalError, match="ELEVENLABS_API_KEY"):
        vocal(capsys, "speakers", "--provider", "elevenlabs")


def test_the_lists_import_no_engine():
    program = """
import sys
from vocal.cli import main
from vocal.cli import runner
for command in ("speakers", "modes", "deliveries", "models", "voices"):
    args = runner.parser_for(main.COMMANDS[command][0], command=command, profile=None).parse_args([])
    args.run(args)
engines = {"piper", "onnxruntime", "ctranslate2", "mlx", "mlx_audio", "elevenlabs", "av", "huggingface_hub"}
sys.exit(", ".join(engines & set(sys.modules)) or 0)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=paths.SCRIPTS_DIR, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "en_US-john-medium" in done.stdout
