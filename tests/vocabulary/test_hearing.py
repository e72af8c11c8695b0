"""The vocabulary with the real engine."""

import json

import numpy as np
import pytest

from vocal.audio import files
from vocal.audio.samples import count
from vocal.providers import longform
from vocal.providers.whisper import prompt
from vocal.settings import Settings
from vocal.vocabulary import gather
from vocal_bench import vocabulary_commands

DRINKS = ["mocha", "cappuccino", "americano", "parse_config"]


def test_spoken_names_come_out_as_written(tmp_path, whisper, spoken):
    (tmp_path / "parse_config.py").write_text("def getUserById(): ...")
    words = gather(Settings(), repo=tmp_path)
    samples = spoken("Open parse config dot pie, and fix the function get user by I D.")
    text = words.restore(whisper.transcribe(samples, terms=words.terms).text)
    assert "parse_config.py" in text
    assert "getUserById" in text


@pytest.mark.parametrize(
    ("said", "typed"),
    [
        ("pie test dash K redirect, dash X, dash dash no header", "pytest -k redirect -x --no-header"),
        ("git rebase dash I head tilde three", "git rebase -i HEAD~3"),
        ("git stash pop", "git stash pop"),
        ("Add Shivawn, that's S, I, O, B, H, A, N.", "that's Siobhan"),
        ("Look at ticket four zero zero seven.", "ticket 4007"),
    ],
)
def test_what_is_dictated_comes_out_as_typed(tmp_path, parakeet, spoken, said, typed):
    vocabulary_commands.make_project(tmp_path)
    words = gather(Settings(), repo=tmp_path, takes_many=True)
    assert (
        words.restore(parakeet.transcribe(spoken(said), terms=words.terms).text).rstrip(".").endswith(typed)
    )


@pytest.mark.parametrize("level", [0, 0.003, 0.2])
def test_hiss_gives_no_words(whisper, level):
    noise = level * np.random.default_rng(0).standard_normal(count(5)).astype(np.float32)
    assert longform.transcribe_blocks([noise], whisper, DRINKS).text == ""


def test_a_kitchen_gives_no_words(whisper, speech_dir):
    clips = map(json.loads, (speech_dir / "commands/manifest.jsonl").read_text().splitlines())
    terms = sorted({term for clip in clips for term in clip["terms"]})
    assert longform.transcribe_blocks([files.read(speech_dir / "kitchen.flac")], whisper, terms).text == ""


def test_the_prompt_keeps_the_first_terms_and_has_no_underscores():
    terms = ["parse_config.py", "__init__", *(f"term{number}" for number in range(1000))]
    hint = prompt.for_terms(terms, lambda text: 4)
    assert hint.startswith(" parse config.py, init, term0, ")
    assert hint.count(",") + 1 == prompt.BUDGET_TOKENS // 4
    assert prompt.for_terms([], len) == ""
