"""Restoring changes nothing but spelling. Where it is in doubt, the words stay and the name is offered."""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vocal.settings import Settings
from vocal.vocabulary import Vocabulary, gather
from vocal.vocabulary.index import Name, names_of_path
from vocal_bench import prose
from vocal_bench.evidence import Evidence

IDENTIFIERS = "parse_config get_list load_users align_top ProgressBar progress_bar visit_or user_data init_db"
TERMS = ("Danielle", "Keycloak", "Zitadel", "Traefik", "Americano", "Airflow", "clap")
NAMES = (
    *names_of_path("src/parse_config.py"),
    *(Name(name, "identifier") for name in IDENTIFIERS.split()),
    *(Name(name, "tool") for name in ("tox", "ruff", "nginx")),
)


def known():
    return Vocabulary((), own=TERMS, changed=NAMES)


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("Restart key cloak", "Restart Keycloak"),
        ("Restart Keecloak now.", "Restart Keycloak now."),
        ("Set up zitadel.", "Set up Zitadel."),
        ("Restart engine X.", "Restart nginx."),
        ("Why does a line top fail?", "Why does align_top fail?"),
        ("Openparse config dot pie.", "Open parse_config.py."),
    ],
)
def test_the_same_sounds_are_respelt(heard, meant):
    assert known().restore(heard) == meant


@pytest.mark.parametrize(
    ("heard", "doubts"),
    [
        ("Send it to Daniel", {"Daniel": ["Danielle"]}),
        ("Restart keycloth.", {"keycloth": ["Keycloak"]}),
        ("Open ParsConfit.py.", {"ParsConfit.py": ["parse_config.py"]}),
        ("Set up Citadel.", {"Citadel": ["Zitadel"]}),
        ("Fix the get last function.", {"get last": ["get_list"]}),
        ("There is a bug in user data.", {"user data": ["user_data"]}),
        ("The air flow is poor.", {"air flow": ["Airflow"]}),
        ("Remove the docs folder", {}),
        ("Run docs and commit it with a message.", {}),
        ("Fix the visitor function.", {}),
        ("Label the engine X axis.", {}),
        ("Add a function called load user.", {}),
    ],
)
def test_other_words_stay_and_a_near_name_is_offered(heard, doubts):
    words = known()
    assert words.restore(heard) == heard
    assert words.open_doubts(heard) == known().open_doubts(heard) == doubts


def test_a_term_does_not_spoil_a_word_that_is_near_it():
    assert known().restore("Use clamp here.") == "Use clamp here."


def test_no_word_that_was_said_is_a_hint_against_itself(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[dependency-groups]\ndev = ["tox"]')
    assert not {"tox", "git diff"} & set(gather(Settings(), repo=tmp_path).terms)


WORDS = """run open fix rename call the a in to and of is does not function class get git make it list last
    load users user data parse config pie dot slash dash underscore example com progress bar visitor line top
    key cloak Daniel engine X rough docs diff status pull pulled Mike Oscar comma semicolon newline um"""


@settings(max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9).map(" ".join))
def test_restoring_keeps_the_sounds(heard):
    assert prose.keeps_sounds(heard, known().restore(heard))


@pytest.mark.parametrize(
    ("restored", "outcome"),
    [
        ("Call parse config, not comma.", "unchanged"),
        ("Call parse_config, not comma.", "respelt rightly"),
        ("Call ParseConfig, not comma.", "respelt wrongly"),
        ("Call parse_configs, not comma.", "reworded"),
        ("Call parse config, not,", "reworded"),
    ],
)
def test_the_benchmark_tells_spelling_from_wording(restored, outcome):
    original = "Call parse_config, not comma."
    assert prose.outcome(original, prose.spoken(original), restored) == outcome


def test_real_prose_is_not_reworded():
    evidence = Evidence("vocabulary")
    prose.run(evidence, Settings(), [Path(find_spec("click").origin).parent], 150, 0)
    outcomes = evidence.warm("repository", "outcome")
    assert len(outcomes) == 150 and "respelt rightly" in outcomes and "reworded" not in outcomes


@pytest.mark.parametrize("folder", ["read", "accents"])
def test_ordinary_speech_is_left_alone(speech_dir, folder):
    lines = (speech_dir / folder / "manifest.jsonl").read_text().splitlines()
    said = [json.loads(line)["text"].capitalize() for line in lines]
    assert [*map(known().restore, said)] == said
