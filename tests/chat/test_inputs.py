from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocal.chat import latency, scenario, script
from vocal.errors import VocalError


def test_a_script_as_windows_saves_it(tmp_path):
    (path := tmp_path / "s.txt").write_bytes("\ufeff# note\r\n\r\n Café #1 \r\nBye".encode())
    assert script.load(str(path)) == ["Café #1", "Bye"]


def test_recordings_are_named_from_the_scripts_folder():
    steps = script.parse('wav: a b.wav\nWAV:"/x/c.wav"', Path("/scripts"))
    assert steps == [Path("/scripts/a b.wav"), Path("/x/c.wav")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# only", "no turns"),
        ("Hi\nwav:", "Line 2"),
        ("Hi\nwav: gone.wav", "gone.wav"),
        ("x" * 20_001, "limit"),
    ],
    ids=range(4),
)
def test_a_bad_script_is_refused_before_it_runs(tmp_path, text, cause):
    (path := tmp_path / "s.txt").write_text(text)
    with pytest.raises(VocalError, match=cause):
        script.load(str(path))


@given(st.lists(st.sampled_from(["wav:", "#", "\n", " ", "~/", '"']) | st.text(max_size=5)).map("".join))
def test_any_script_gives_a_step_for_each_line_or_a_message(text):
    lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] != "#"]
    try:
        steps = script.parse(text, Path("/scripts"))
    except VocalError:
        assert not lines or any(line.lower().rstrip("\"'").strip() == "wav:" for line in lines)
    else:
        for step, line in zip(steps, lines, strict=True):
            assert isinstance(step, Path) if line.lower().startswith("wav:") else step == line


@pytest.mark.parametrize("name", ["rubber-duck", "language-practice"])
def test_shipped_scenarios_differ_by_mode(name):
    part = scenario.load(name)
    assert part.opening and part.role in part.prompt("accuracy")
    assert part.accuracy in part.prompt("accuracy") and part.accuracy not in part.prompt("fluency")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("role =", "not valid TOML"),
        ('opening = "Hi"', "no role"),
        ('role = "a"\nrol = "b"', "unknown key 'rol'"),
        ("role = 3", "not text"),
        ('version = 2\nrole = "a"', "version 1"),
    ],
)
def test_a_bad_scenario_names_its_fault(tmp_path, text, cause):
    (path := tmp_path / "s.toml").write_text(text)
    with pytest.raises(VocalError, match=cause):
        scenario.load(str(path))


@given(st.lists(st.floats(0, 1e5), min_size=6, max_size=6).map(sorted))
def test_the_parts_add_up_to_the_total(marks):
    parts = latency.between(marks)
    assert sum(parts[name] for name in latency.PARTS) == parts["total"] == round(1000 * (marks[5] - marks[0]))


def test_skipped_parts_show_a_dash_and_stay_out_of_the_total():
    typed, spoken = latency.between([None, None, 1, 1.2, None, None]), latency.between([0, 1, 2, 3, 4, 5])
    assert latency.describe(typed) == "endpointing -  stt -  llm 200 ms  tts -  output -  total -"
    summary = latency.summarise([typed, spoken])
    assert summary["llm"] == {"count": 2, "p50": 600, "p95": 960}
    assert summary["total"] == {"count": 1, "p50": 5000, "p95": 5000}
