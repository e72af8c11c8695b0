"""What vocal stores is the user's alone, and a save that goes wrong leaves nothing behind for good."""

import errno
import os
import signal
import subprocess
import sys

import pytest

from support.commands import vocal
from vocal import files, paths, settings
from vocal.cli import runner
from vocal.errors import VocalError
from vocal.settings import preferences, profiles

SAVING = """
import sys, pathlib
from vocal import files
with files.staged(pathlib.Path(sys.argv[1])) as staging:
    staging.write_text("theirs")
    print(flush=True)
    sys.stdin.read()
"""


def mode(path):
    return path.stat().st_mode & 0o777


def store(text, path=None):
    path = path or preferences.path()
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_what_is_saved_in_the_data_folder_is_private_and_nothing_else_is(tmp_path):
    preferences.save({"pace": "quick"})
    files.write_text(clip := paths.data_dir() / "outputs/clip.wav", "")
    files.write_text(elsewhere := tmp_path / "site/clip.wav", "")
    assert [mode(path) for path in (preferences.path(), clip, elsewhere)] == [0o600, 0o600, 0o644]
    assert [mode(path) for path in (paths.data_dir(), clip.parent, elsewhere.parent)] == [0o700, 0o700, 0o755]


def test_what_an_earlier_release_left_open_is_closed():
    store("{}")
    for name in ("outputs", "tables"):
        (paths.data_dir() / name).mkdir()
    settings.load()
    found = {path.name: mode(path) for path in paths.data_dir().iterdir()}
    assert found == {"preferences.json": 0o600, "outputs": 0o700, "tables": 0o755}


def test_the_next_save_removes_what_a_killed_one_left_and_spares_one_under_way(tmp_path):
    def saving(name):
        words, variables = [sys.executable, "-c", SAVING, tmp_path / name], {"PYTHONPATH": paths.SCRIPTS_DIR}
        process = subprocess.Popen(
            words, env=os.environ | variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        process.stdout.readline()
        return process

    with saving("slow.txt") as slow:
        with saving("killed.txt") as killed:
            killed.send_signal(signal.SIGKILL)
        for name in (".vocal-0123456789ab.wav", ".vocal-notes"):
            (tmp_path / name).touch()
            os.utime(tmp_path / name, (0, 0))
        (tmp_path / ".vocal-00000000-999999999-0123456789ab.wav").touch()
        files.write_text(tmp_path / "ours.txt", "ours")
    assert slow.returncode == 0
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {"ours.txt", "slow.txt", ".vocal-notes", ".vocal-00000000-999999999-0123456789ab.wav"}


def test_a_mistyped_key_is_named_with_the_right_one_and_can_be_removed():
    store('{"Pace": "quick", "local_rate": 200, "VOCAL_END_WORD": "over", "zzz": 1}')
    warnings = vocal("settings", "--json").stderr.splitlines()
    assert [line.rpartition(". ")[2] for line in warnings] == [
        *(f"Did you mean {key}?" for key in ("pace", "localRate", "endWord")),
        "Run `vocal settings` for the list.",
    ]
    assert "Did you mean pace?" in vocal("settings", "Pace=quick").stderr
    assert vocal("settings", "Pace=", "pace=quick").returncode == 0
    assert "Pace" not in preferences.read() and "local_rate" in preferences.read()


def test_only_a_larger_version_is_blamed_on_a_newer_vocal():
    store('{"formatVersion": "1", "pace": "quick"}')
    store('formatVersion = "1"\n[profiles.a]\ncues = false', profiles.path())
    assert (settings.load("a").pace, settings.load("a").cues) == ("quick", False)
    for version, cause in [
        ('"2"', "newer"),
        ("0", "not valid"),
        ('"one"', "not valid"),
        ("null", "not valid"),
    ]:
        store(f'{{"formatVersion": {version}}}')
        with pytest.raises(VocalError, match=cause):
            settings.load()


@pytest.mark.parametrize(
    "name", ["Q", "राम", "José", "Jose\u0301", "小明", "Jean-Luc", "O'Neil", "Hey Jarvis"]
)
def test_a_name_in_any_script_is_taken(name):
    assert preferences.save({"agentName": name})["agentName"] == name.replace("e\u0301", "é")


@pytest.mark.parametrize("name", ["R2D2", "-", "\u093e", "one two three", "a" * 21, "<b>"])
def test_what_is_no_name_is_refused(name):
    with pytest.raises(VocalError, match="agentName"):
        preferences.save({"agentName": name})


def test_a_provider_that_lacks_its_key_is_saved_with_a_warning():
    done = vocal("settings", "sttProvider=elevenlabs", "ttsProvider=elevenlabs")
    assert done.returncode == 0 and done.stderr.count("ELEVENLABS_API_KEY") == 1


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        ImportError("libctranslate2.so: failed to map segment from shared object"),
        OSError(errno.ENOMEM, "No memory"),
        RuntimeError("mkl_malloc: failed to allocate memory"),
    ],
)
def test_running_out_of_memory_names_a_fix(error):
    explained = runner.explain(error)
    assert "out of memory" in explained.message and "smaller model" in explained.fix
