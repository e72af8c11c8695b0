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
def test_a_correction_mends_the_utterance_before_and_is_learnt(utterance):
    lesson = teach(utterance, BEFORE)
    assert (lesson.terms, lesson.acknowledgement, lesson.corrects) == (("Zitadel",), "Learnt Zitadel.", True)
    assert lesson.text == "Set up Zitadel for the login."


def test_a_word_spelt_in_passing_is_learnt():
    lesson = teach("Put Traffic, spelled T-R-A-E-F-I-K, in front of it.", "Hello there.")
    assert lesson == Lesson(("Traefik",), "Put Traefik, in front of it.", "Learnt Traefik.")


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
    assert teach(utterance, before) == Lesson(("Zitadel",), "", "Learnt Zitadel.")


def test_it_asks_where_two_words_could_be_meant():
    assert teach("Learn that word.", "Put Traefik before Zitadel.").terms == ()


def test_an_ordinary_word_is_corrected_and_not_learnt():
    lesson = teach("No, I said fifteen.", "Retry fifty times.")
    assert (lesson.terms, lesson.text) == ((), "Retry fifteen times.")


@pytest.mark.parametrize(
    ("utterance", "before"),
    [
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
