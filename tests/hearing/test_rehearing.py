"""The audio decides among names."""

import pytest

from vocal.audio.samples import count, silence
from vocal.hearing import rehearing
from vocal.providers.base import Transcript
from vocal.session import notes
from vocal.settings import Settings
from vocal.vocabulary import Vocabulary, gather
from vocal.vocabulary.index import Name
from vocal_bench import vocabulary_commands


class Judge:
    """Hears `text`, and finds a text as likely as `logprobs` says for the words in it."""

    def __init__(self, text, logprobs):
        self.text, self.logprobs, self.weighed = text, logprobs, 0

    def transcribe(self, samples, *, terms=(), timestamps=False):
        return Transcript(self.text)

    def weigh(self, samples, texts, *, terms=()):
        self.weighed += 1
        return [sum(value for part, value in self.logprobs.items() if part in text) for text in texts]


def hear(judge):
    words = Vocabulary((), changed=tuple(Name(name, "identifier") for name in ("flush_cache", "flash_cache")))
    text = words.restore(rehearing.with_names(judge, words).transcribe(silence(count(1))).text)
    return text, notes.on_hearing(text, words.open_doubts(text))


HEARD = "Fix the flesh cache function."


def test_a_clear_winner_is_written():
    assert hear(Judge(HEARD, {"flush": 1, "flash": -4})) == ("Fix the flush_cache function.", [])


def test_a_close_call_keeps_the_words_and_gives_the_candidates():
    text, (note,) = hear(Judge(HEARD, {"flush": 1, "flash": 0.5}))
    assert text == HEARD
    assert all(part in note for part in ('"flesh cache"', "flush_cache", "flash_cache"))


def test_a_name_that_the_audio_rules_out_is_not_written():
    assert hear(Judge(HEARD, {"flush": -20, "flash": -20})) == (HEARD, [])


@pytest.mark.parametrize(
    ("heard", "likelier", "typed"),
    [
        ("It commit dash dash amend dash dash no edit", {"git": -7}, "git commit --amend --no-edit"),
        ("uv sync dash dash rosen", {"frozen": 1}, "uv sync --frozen"),
        ("uv sync dash dash rosen", {"rosen": 15}, "uv sync --rosen"),
        ("my py dash dash strip", {"strict": 1}, "mypy --strict"),
    ],
)
def test_a_misheard_tool_or_flag_is_put_to_the_audio(heard, likelier, typed):
    assert hear(Judge(heard, likelier))[0] == typed


def test_plain_speech_costs_no_second_listen():
    judge = Judge("Run the tests again and tell me what fails.", {})
    assert hear(judge) == (judge.text, [])
    assert not judge.weighed


@pytest.mark.parametrize(
    ("said", "typed"),
    [
        ("pie test dash K redirect, dash X, dash dash no header", "pytest -k redirect -x --no-header"),
        ("git rebase dash I head tilde three", "git rebase -i HEAD~3"),
        ("git stash pop", "git stash pop"),
        ("Add Shivawn, that's S, I, O, B, H, A, N.", "Add Siobhan"),
    ],
)
def test_with_the_real_engine(tmp_path, whisper, spoken, said, typed):
    vocabulary_commands.make_project(tmp_path)
    words = gather(Settings(), repo=tmp_path)
    heard = rehearing.with_names(whisper, words).transcribe(spoken(said), terms=words.terms)
    assert words.restore(heard.text).rstrip(".") == typed
