import pytest

from vocal.vocabulary.teaching import Lesson, teach

BEFORE = "Set up Citadel for the login."


@pytest.mark.parametrize(
    "utterance",
    [
        "No, I said Zitadel.",
        "I said Zitadel, not Citadel.",
        "No, I said set up Zitadel.",
        "Z-I-T-A-D-E-L.",
        "No, it's spelled Z, I, T, A, D, E, L.",
        "No, I said Citadel, Z-I-T-A-D-E-L.",
        "Citadel, spelled Z I T A D E L",
        "It spelled Zulu, Indear, Tango, Alfred, Delta, Echo, Lema.",
        "Zulu India Tango Alpha Delta Echo Lima.",
        "Z-I-T-A-D-E-L. Add it to your vocabulary.",
    ],
)
def test_a_misheard_term_is_learnt_from_its_correction(utterance):
    assert teach(utterance, BEFORE) == Lesson(("Zitadel",), "Learnt Zitadel.")


def test_a_word_spelt_in_passing_is_learnt():
    lesson = teach("Put Traffic, spelled T-R-A-E-F-I-K, in front of it.", "Hello there.")
    assert lesson == Lesson(("Traefik",), "Learnt Traefik.")


@pytest.mark.parametrize(
    ("utterance", "before"),
    [
        ("Learn that word.", "Set up Zitadel for the login."),
        ("Please add it to your vocabulary.", "Zitadel."),
        ("Remember that name.", "No, I said Zitadel."),
        ("Add Zitadel to your vocabulary.", ""),
    ],
)
def test_a_request_to_learn_is_only_for_vocal(utterance, before):
    assert teach(utterance, before) == Lesson(("Zitadel",), "Learnt Zitadel.", is_only_for_vocal=True)


def test_it_asks_where_two_words_could_be_meant():
    assert teach("Learn that word.", "Put Traefik before Zitadel.").terms == ()


@pytest.mark.parametrize(
    ("utterance", "before"),
    [
        ("No, I said the logs, not the backups.", "Delete the logs and keep the backups."),
        ("I said staging, not production.", "Copy the production data to staging."),
        ("No, I said Postgres, not Redis.", "Restart Postgres and leave Redis."),
        ("No, I said fifteen.", "Retry fifty times."),
        ("No, I said the cache.", "Clear the cash."),
        ("No, I said run the tests.", "Run the tests."),
        ("No, I said don't delete the branch.", "Delete the branch."),
        ("No, I said stop.", "Set up the top menu."),
        ("I said that we would ship on Friday.", BEFORE),
        ("Q, X, R, B.", "I have a booking."),
        ("Take options A, B, C.", BEFORE),
        ("Add it to the vocabulary module.", BEFORE),
        ("Remember that the tests are slow.", BEFORE),
        ("", ""),
    ],
)
def test_other_talk_teaches_nothing(utterance, before):
    assert teach(utterance, before) is None
