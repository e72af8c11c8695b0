import json
import shutil

import pytest

from support import needs
from support.commands import vocal
from vocal import paths, settings
from vocal.errors import VocalError
from vocal.settings import Settings
from vocal.vocabulary import gather, learnt


def test_a_file_of_version_1_opens():
    learnt.path().parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(paths.SKILL_DIR / "tests/fixtures/vocabulary/version-1.json", learnt.path())
    assert learnt.terms("/home/sam/shop") == ["Zitadel", "Traefik", "Siobhán"]


def test_a_word_is_expected_in_its_own_project_only(tmp_path):
    for name in ("shop/.git", "shop/src", "blog"):
        (tmp_path / name).mkdir(parents=True)
    learnt.add(learnt.project_of(tmp_path / "shop/src"), ["zitadel"])
    learnt.add(learnt.project_of(tmp_path / "shop"), ["Zitadel"])
    bare = Settings(repo_vocabulary=False)
    assert gather(bare, repo=tmp_path / "shop").terms == ("Zitadel",)
    assert gather(bare, repo=tmp_path / "blog").terms == ()


def test_a_name_that_the_agent_has_just_said_is_expected():
    assert "Traefik" in gather(Settings(), last_reply="Done. Shall I put Traefik in front?").terms


@pytest.mark.parametrize("stored", ["{", "[]", '{"version": 2}', '{"version": 1, "projects": {"a": [1]}}'])
def test_a_file_that_cannot_be_read_is_kept_and_stops_no_turn(stored):
    learnt.path().parent.mkdir(parents=True, exist_ok=True)
    learnt.path().write_text(stored)
    with pytest.raises(VocalError, match=r"vocabulary\.json"):
        learnt.add("", ["Zitadel"])
    assert gather(Settings(), extra=["nginx"]).terms == ("nginx",) and learnt.path().read_text() == stored


def test_the_command_edits_entry_by_entry(tmp_path):
    def edit(*words):
        return vocal("vocabulary", *words, "--json", "--repo", str(tmp_path))

    learnt.add(learnt.project_of(tmp_path), ["Helstone"])
    edit("add", "Zitadel")
    listed = json.loads(edit("add", "Traefik", "Light roast").stdout)
    assert (listed["saved"], listed["learnt"]) == (["Zitadel", "Traefik", "Light roast"], ["Helstone"])
    assert edit("remove", "Traefik", "nginx").returncode == 1 and edit("add").returncode == 2
    assert json.loads(edit("remove", "zitadel", "Helstone").stdout)["learnt"] == []
    assert settings.load(None).vocabulary == ("Traefik", "Light roast")


@pytest.mark.parametrize(
    "given", [["Grafana\r\nTraefik\n\nlight roast\n"], ["Grafana,", "Traefik,", "light roast"]]
)
def test_commas_and_lines_part_the_terms(given):
    listed = json.loads(vocal("vocabulary", "add", *given, "--json").stdout)
    assert listed["saved"] == ["Grafana", "Traefik", "light roast"]


@pytest.mark.parametrize(
    ("name", "fixture", "fix"),
    [("vocabulary.json", "vocabulary", "move it away"), ("me.json", "me", "vocal me forget")],
)
def test_doctor_names_a_truncated_file_and_its_fix(name, fixture, fix):
    def faults():
        checks = json.loads(
            vocal("doctor", "--json", "--stt=openai", "--tts=openai", env=needs.no_devices()).stdout
        )["checks"]
        return [check["fix"] for check in checks if not check["ok"] and name in check["detail"]]

    whole = (paths.SKILL_DIR / "tests/fixtures" / fixture / "version-1.json").read_text()
    paths.data_dir().mkdir(parents=True, exist_ok=True)
    (paths.data_dir() / name).write_text(whole)
    assert not faults()
    (paths.data_dir() / name).write_text(whole[: len(whole) // 2])
    assert fix in faults()[0]
