import pytest

from support.lessons import activity
from vocal.tutor import activities, intelligibility, marking, spoken, typed, words
from vocal.tutor.answers import RefusedError


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("didn't swim", "  DIDN’T   swim. "),
        ("e-mail", "email"),
        ("twenty-five", "Twenty five!"),
        ("café", "cafe\u0301"),
        ("1,000", "１０００"),
        ("7:30", "7.30"),
        ("Straße", "STRASSE"),
        ("on Monday", "“on\u00a0Monday\u200b”"),
    ],
)
def test_case_spacing_and_punctuation_are_forgiven(one, other):
    assert words.key(one) == words.key(other)


@pytest.mark.parametrize(
    ("one", "other"), [("3.5", "35"), ("-5", "5"), ("C#", "C"), ("C++", "C"), ("él", "el"), ("कि", "का")]
)
def test_what_changes_the_meaning_is_not(one, other):
    assert words.key(one) != words.key(other)


def test_a_quotation_is_a_run_of_whole_words():
    said = "Hello, I am a nurse."
    assert words.occurs("hello i AM", said) and words.occurs("学生", "我是学生。")
    assert not any(words.occurs(quote, said) for quote in ("", "...", "urse", "I a nurse"))


def test_options_that_differ_in_punctuation_stay_apart():
    assert [marking.option_named(text, ["its", "it's"]) for text in ("Its", "it’s.", "it s")] == [
        "its",
        "it's",
        None,
    ]


@pytest.mark.parametrize(
    ("line", "score"),
    [
        ("2 4 1 3", 1),
        ("2,4,1,3", 1),
        ("2413", 1),
        ("2-4-1-3", 1),
        ("What is your name?", 1),
        ("2 4 - -", 0.5),
        ("-", 0),
    ],
)
def test_an_order_as_people_type_it(line, score):
    ordering = activities.parse(activity("question-order"))
    assert marking.mark(ordering, typed.sequence(ordering, line)).score == score


@pytest.mark.parametrize("line", ["", "2 4 1", "0 1 2 3", "2 4 1 5", "what is name", "2 2 1 3"])
def test_a_slip_is_not_an_answer(line):
    ordering = activities.parse(activity("question-order"))
    with pytest.raises(RefusedError):
        marking.check_order(ordering, typed.sequence(ordering, line))


def test_a_word_that_occurs_twice_may_take_either_place():
    fields = {"items": ["the", "dog", "the", "saw", "cat"], "answer": ["the", "cat", "saw", "the", "dog"]}
    ordering = activities.parse(activity("question-order") | fields)
    assert marking.mark(ordering, typed.sequence(ordering, "3 5 4 1 2")).score == 1


@pytest.mark.parametrize(
    ("target", "heard", "score", "comment"),
    [
        ("I am twenty-one, and I can't come.", "I'm 21 and I cannot come", 1, ""),
        ("The stand-up is at seven thirty.", "The standup is at 7:30.", 1, ""),
        ("Nice to meet you.", "Nice 2 meat you", 1, ""),
        ("It is a sheep.", "Um, it's a ship.", 0.75, '"sheep" was heard as "ship"'),
        ("We walked all day.", "We walked", 0.5, '"all day" was not heard'),
        ("Good morning.", "Thanks for watching", 0, '"good morning" was heard as "thanks for watching"'),
    ],
)
def test_intelligibility_word_by_word(target, heard, score, comment):
    result = intelligibility.compare(
        activities.parse(activity("say-hello") | {"target": target}), heard, "en"
    )
    assert (result.dimension, result.score, result.comment) == ("intelligibility", score, comment)


@pytest.mark.parametrize(
    ("options", "audio", "heard", "chosen"),
    [
        (["I am fine, thanks.", "You are welcome."], "", "I am fine. Thanks!", "I am fine, thanks."),
        (["am", "is"], "", "Two.", "is"),
        (["am", "is"], "", "Option 1", "am"),
        (["am", "is"], "", "Number three.", None),
        (["am", "is"], "", "Are.", None),
        (["two", "twelve", "twenty"], "", "2.", "two"),
        (["two", "twelve", "twenty"], "", "Number two.", "twelve"),
        (["room 2", "room 12", "room 20"], "", "Two.", None),
        (["its", "it's"], "", "It's.", None),
        (["ship", "sheep"], "sheep", "Ship.", None),
        (["ship", "sheep"], "sheep", "Number 2.", "sheep"),
    ],
)
def test_a_spoken_choice_is_taken_only_where_it_can_mean_one_option(options, audio, heard, chosen):
    blank = activities.Blank("Which?", options[:1], options, audio)
    if chosen:
        assert spoken.option(blank, heard) == chosen
    else:
        with pytest.raises(RefusedError, match="number from 1 to"):
            spoken.option(blank, heard)
