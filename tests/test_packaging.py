import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import needs
from support.voice import script
from vocal import __version__, launch, paths
from vocal.audio import files
from vocal.audio.samples import Audio
from vocal.providers import sdks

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


@pytest.mark.parametrize("name", ["test_web_console.py", "test_web_console_playwright.py"])
def test_the_consoles_tests_can_run_alone(name):
    needed = header(ROOT / "scripts/web_console.py")["dependencies"]
    assert bounds(needed) <= bounds(header(ROOT / "tests" / name)["dependencies"])


def test_the_launcher_has_every_dependency_but_the_cloud_sdks_and_a_voice_has_no_whisper():
    launcher, package = header(ROOT / "scripts/vocal_cli.py"), PROJECT["project"]
    on_demand = {wanted[0] for wanted in sdks.REQUIREMENTS.values()}
    assert bounds(package["dependencies"]) - bounds(launcher["dependencies"]) == on_demand
    assert {one for wanted in sdks.REQUIREMENTS.values() for one in wanted} <= set(package["dependencies"])
    # With a version there, a marketplace install would get no update until that changed.
    assert "version" not in json.loads((ROOT / ".claude-plugin/plugin.json").read_text())
    assert "whisper" not in str(header(ROOT / "scripts/tts_elevenlabs.py"))
    assert PROJECT["project"]["version"] == __version__


SYSTEMS = {
    "x86_64-manylinux_2_28": {},
    "aarch64-manylinux_2_28": {},
    "x86_64-apple-darwin": {"MACOSX_DEPLOYMENT_TARGET": "13.0"},
    "aarch64-apple-darwin": {"MACOSX_DEPLOYMENT_TARGET": "14.0"},
}
"""The oldest of each system that the README promises."""


def oldest_and_newest_python():
    oldest, beyond = re.fullmatch(r">=3\.(\d+),<3\.(\d+)", PROJECT["project"]["requires-python"]).groups()
    return [f"3.{oldest}", f"3.{int(beyond) - 1}"]


@pytest.mark.parametrize("python", oldest_and_newest_python())
@pytest.mark.parametrize("system", SYSTEMS)
def test_everything_installs_without_a_compiler(uv, tmp_path, system, python):
    """Resolves as a user's uv does. With --only-binary it would step back to older versions, and pass."""
    installs = {path.name: header(path) for path in SCRIPTS if path.parent.name == "scripts"}
    installs["package"] = PROJECT["project"]
    distinct = {str((one["dependencies"], one.get("tool"))): name for name, one in installs.items()}.values()

    def without_wheels(name):
        overrides = tmp_path / f"{name}.txt"
        options = installs[name].get("tool", {}).get("uv", {})
        overrides.write_text("\n".join(options.get("override-dependencies", [])))
        # uv leaves the release of another system blank, which would hide mlx-audio from this check.
        wanted = "\n".join(installs[name]["dependencies"]).replace(" and platform_release >= '23'", "")
        target = ["--python", sys.executable, "--python-platform", system, "--python-version", python]
        done = subprocess.run(
            [uv, "pip", "compile", "-", "--format", "pylock.toml", "--overrides", overrides, *target],
            input=wanted,
            cwd=tmp_path,
            env=os.environ | SYSTEMS[system],
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{name}: {done.stderr}"
        chosen = tomllib.loads(done.stdout)["packages"]
        return [f"{name}: {one['name']} {one['version']}" for one in chosen if not one.get("wheels")]

    with ThreadPoolExecutor(6) as pool:
        assert [line for lines in pool.map(without_wheels, distinct) for line in lines] == []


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
    for name in ("scripts", "data/tables", "data/clips", "data/scenarios", "data/units", "data/rubrics"):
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
