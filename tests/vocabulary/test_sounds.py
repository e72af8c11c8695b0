from itertools import combinations

import pytest

from vocal.vocabulary import sounds


def test_a_name_is_alike_in_any_accent():
    assert all(sounds.is_alike(*pair) for pair in combinations(["Claude", "cloud", "clod", "clawed"], 2))
    assert sounds.is_alike("Jervis", "Jarvis") and sounds.is_alike("Zoe", "Zoë")


@pytest.mark.parametrize("other", ["cold", "could", "Court", "called", "clock", "Clyde", "loud", ""])
def test_other_words_are_not(other):
    assert not sounds.is_alike("Claude", other)


@pytest.mark.parametrize(
    "pair",
    ["meet/meat", "write/right", "sink/sync", "rough/ruff", "my pie/my_py", "knocks/nox", "cube/kube"],
)
def test_two_spellings_of_the_same_sounds(pair):
    assert sounds.is_same(*pair.split("/"))


@pytest.mark.parametrize(
    "pair", ["docs/tox", "clamp/clap", "list/last", "get/set", "lock/look", "Sam/some", "bit/byte", "11/1"]
)
def test_different_sounds(pair):
    assert not sounds.is_same(*pair.split("/"))


def test_likeness_ranks_a_mishearing_above_another_word():
    assert sounds.likeness("keycog", "Keycloak") > 0.6 > sounds.likeness("backups", "logs")
