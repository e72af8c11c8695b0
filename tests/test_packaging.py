import json
import os
import re
import shutil
import subprocess
import tomllib

import pytest

from support import needs
from support.voice import script
from vocal import __version__, launch, paths
from vocal.audio import files
from vocal.audio.samples import Audio

ROOT = paths.SKILL_DIR
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SCRIPTS = sorted(
    path
    for path in [*ROOT.glob("scripts/*.py"), *ROOT.glob("tests/*.py")]
    if "\n# /// script\n" in "\n" + path.read_text()
)


def header(path):
    block = re.search(r"^# /// script\n(.*?)^# ///$", path.read_text(), re.MULTILINE | re.DOTALL)[1]
    return tomllib.loads(re.sub(r"^# ?", "", block, flags=re.MULTILINE))


def bounds(requirements):
    return {requirement.partition(";")[0].strip() for requirement in requirements}


@pytest.fixture
def uv():
    return launch.find_uv() or needs.missing("uv is not on PATH: run tests/run")


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.name)
def test_headers_agree_with_the_project(path):
    project = PROJECT["project"]
    known = [
        *project["dependencies"],
        *project["optional-dependencies"]["bench"],
        *PROJECT["dependency-groups"]["dev"],
    ]
    assert bounds(header(path)["dependencies"]) <= bounds(known)
    assert header(path)["requires-python"] == project["requires-python"]


def test_the_launcher_has_every_dependency_and_a_voice_has_no_whisper():
    assert bounds(header(ROOT / "scripts/vocal_cli.py")["dependencies"]) >= bounds(
        PROJECT["project"]["dependencies"]
    )
    assert "whisper" not in str(header(ROOT / "scripts/tts_elevenlabs.py"))
    assert PROJECT["project"]["version"] == __version__


def holds_a_turn(command, folder, env):
    folder.mkdir()
    files.write(folder / "in.wav", [Audio(script("Show me the results."), 16_000)])
    arguments = ["converse", "--say", "What next?", "--input", "in.wav", "--output", "out.wav", "--json"]
    done = subprocess.run(
        [*command, *arguments], cwd=folder, env=os.environ | env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return (
        json.loads(done.stdout)["text"] == "Show me the results."
        and len(files.read(folder / "out.wav")) > 4000
    )


def test_the_launcher_works_through_a_link_whatever_project_it_is_in(uv, tmp_path):
    (tmp_path / "vocal").symlink_to(ROOT / "bin/vocal")
    (tmp_path / ".python-version").write_text("3.8")
    assert holds_a_turn([tmp_path / "vocal"], tmp_path / "my project", {})


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_holds_a_turn_from_anywhere(uv, tmp_path, source):
    copy = tmp_path / "source"
    for name in ("scripts", "data/tables", "data/scenarios"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    if source == "wheel":
        subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, copy], check=True)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        for step in ("init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm test"):
            subprocess.run(["git", *step.split()], cwd=copy, check=True)
        requirement = f"git+file://{copy}"
    tools = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    subprocess.run(
        [uv, "tool", "install", "--quiet", requirement], env=os.environ | tools, cwd=tmp_path, check=True
    )
    shutil.rmtree(copy)
    assert holds_a_turn([tmp_path / "bin/vocal"], tmp_path / "my project", {"VOCAL_USE_SERVICE": "true"})
    assert not list((tmp_path / "tools").glob("vocal/lib/*/site-packages/torch"))
