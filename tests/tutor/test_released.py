"""What the tutor of release eae5d6e stored opens whole today."""

import json
import shutil

from vocal import paths
from vocal.providers.llm import levels
from vocal.providers.llm.base import Level
from vocal.settings import Settings
from vocal.tutor import rubrics

RELEASED = paths.SKILL_DIR / "tests/fixtures/released-eae5d6e"


def test_its_unit_and_script_give_its_results(lessons):
    then = json.loads((RELEASED / "results.json").read_text())
    now = lessons.sit("run", RELEASED / "unit.json", "--script", RELEASED / "script.json", "--offline")
    assert then.keys() <= now.out.keys()
    assert [(one["activity"], one["score"]) for one in then["activities"]] == [
        (name, one["score"]) for name, one in now.results.items()
    ]


def test_its_rubric_database_and_levels(lessons):
    shutil.copytree(RELEASED / "data", paths.data_dir(), dirs_exist_ok=True)
    assert len(rubrics.load("rubric", [RELEASED]).dimensions) == len(
        json.loads((RELEASED / "rubric.json").read_text())["dimensions"]
    )
    assert [unit["status"] for unit in lessons.progress()["units"]] == ["in_progress"]
    assert lessons.rows("SELECT count(*) FROM scores") == [(7,)]
    assert (
        levels.to_try(Settings(llm_base_url="http://127.0.0.1:8080/v1", llm_model="small"))[0]
        is Level.JSON_MODE
    )
