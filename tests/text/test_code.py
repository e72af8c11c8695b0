"""Code that differs sounds different, and prose loses nothing."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from vocal import paths
from vocal.text import homographs
from vocal.text.speakable import speakable
from vocal.text.streamed import spoken_clauses
from vocal.text.tables import table
from vocal_bench.review import phonemes, slips, sounds


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("`if (!ready)`", "if not ready"),
        ("if (!ready)", "if (not ready)"),
        ("`!isAdmin`", "not is admin"),
        ("Check !isAdmin first.", "Check not is admin first."),
        ("`count -= 1`", "count minus equals 1"),
        ("count -= 1", "count minus equals 1"),
        ("It fails when a<b and c>d", "It fails when a less than b and c greater than d"),
        ("`(low + high) / 2`", "open paren low plus high, close paren, divided by 2"),
        ("`len(items) > 0`", "len of items, greater than 0"),
        ('`mode == "fast"`', "mode double equals quote fast"),
        ("`x = 1  # for now`", "x equals 1, comment, for now"),
        ("`Map<String, Int>`", "Map of String, Int"),
        ("Use `===`, not `==`.", "Use triple equals, not double equals."),
        ("(`x < y`)", "(x less than y)"),
    ],
)
def test_operators_are_said(written, said):
    assert speakable(written) == said


@pytest.mark.parametrize("quote", ["`", ""])
@pytest.mark.parametrize(
    "pair",
    [
        ("==", "==="),
        ("x != y", "x !== y"),
        ("^1.2.0", "~1.2.0"),
        ("react@^18.2.0", "react@~18.2.0"),
        ("rv[:-1]", "rv[-1]"),
        ("self._ctx", "self.ctx"),
        ("user?.name", "user.name"),
    ],
)
def test_each_of_a_pair_has_its_own_sound(pair, quote):
    one, other = (sounds(speakable(f"Use {quote}{code}{quote} here.")) for code in pair)
    assert one != other


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Rename `userId` to `user_id`.", "Rename user ID in camel case to user ID in snake case."),
        ("`Turn` makes a `turn`.", "Turn with a capital makes a turn in lower case."),
        ("Pass `run`, not `run()`.", "Pass run, not run open paren close paren."),
        ("See `userId`. Then `user_id`.", "See user ID. Then user ID."),
        ("`user_id` is `user_id`.", "user ID is user ID."),
    ],
)
def test_spans_of_one_sentence_that_sound_alike_are_told_apart(written, said):
    assert speakable(written) == said


def test_no_two_operators_share_their_words():
    operators = {
        sign: words for sign, words in table("speech")["code"]["operators"].items() if sign.isascii()
    }
    assert len({speakable(f"`left {sign} right`") for sign in operators}) == len(operators)


@pytest.mark.parametrize("suffix", slips.LANGUAGES.values())
def test_one_changed_token_in_real_code_is_heard(suffix):
    drawn = list(slips.draw([paths.SCRIPTS_DIR, paths.SKILL_DIR / "hooks"], suffix, 200, seed=1))
    # Where a value is redacted, the listener learns that it changed and no more.
    drawn = [slip for slip in drawn if "secret" not in slips.told(slip.file, slip.line, slip.changed)]
    assert [slip for slip in drawn if not slips.is_heard_in_a_diff(slip)] == []
    assert [slip for slip in drawn if slip.kind != "name" and not slips.is_heard_inline(slip)] == []
    assert sum(not slips.is_heard_inline(slip) for slip in drawn) <= 0.03 * len(drawn)


WORDS = ["zebra", "mango", "tulip", "robin", "piano", "cedar", "lemon", "otter"]
# A path is cut to its file, so no slash stands between two words.
BETWEEN = [
    *"`*_[]()<>#|-+=.:!~&@\"'$^;,?{} \n",
    ": ",
    "\n\n",
    "\n- ",
    "\n> ",
    "**",
    "~~",
    " / ",
    "<b ",
    " a ",
    "]: ",
]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.permutations(WORDS), st.lists(st.lists(st.sampled_from(BETWEEN), max_size=3), min_size=1, max_size=8)
)
def test_prose_loses_no_word_unless_the_voice_says_so(words, gaps):
    text = "".join(f"{''.join(gap)}{word} " for gap, word in zip(gaps, words, strict=False))
    assume(not re.search("```|~~~", text))  # The word after a fence names its language.
    said = speakable(text)
    assert "on screen" in said or re.findall("|".join(WORDS), said.lower()) == words[: len(gaps)]


@pytest.mark.parametrize(
    "written",
    [
        "```python\nx = 1\ny = 2\nz = 3\nw = 4\n\nDo not deploy this yet. Shall I go on?",
        "```sh\nmake\nDo not deploy this yet. Shall I go on?",
        "```sh\nmake\n``` Do not deploy this yet. Shall I go on?",
        "```Do not deploy this yet. Shall I go on?",
        "[Warning]: irreversible\n\nDo not deploy this yet. Shall I go on?",
    ],
)
def test_sentences_beside_broken_markup_are_said(written):
    for said in (speakable(written), " ".join(spoken_clauses(written, {}))):
        assert said.endswith("Do not deploy this yet. Shall I go on?")
        assert ("irreversible" in said) == ("irreversible" in written)


@pytest.mark.parametrize(
    "command",
    [
        "redis-cli -a plumtree77 ping",
        "redis-cli -h cache -a 'plumtree seven' ping",
        "mongosh -u app -p plumtree",
        "sqlcmd -S db -U sa -P plumtree",
        "mysqldump -u app -pplumtree shop",
        "zip -r -P plumtree out.zip src",
        "ldapsearch -x -w plumtree",
        "htpasswd -bc users alice plumtree",
        "openssl rsa -passin pass:plumtree",
        "echo plumtree | docker login --password-stdin",
        "CREATE USER app IDENTIFIED BY 'plumtree'",
    ],
)
def test_a_secret_is_found_by_where_it_stands(command):
    for written in (command, f"Run `{command}` now.", f"```sh\n{command}\n```"):
        assert "redacted" in speakable(written) and "plumtree" not in speakable(written, verbatim=True)


@pytest.mark.parametrize(
    "text",
    [
        "The token is case-insensitive",
        "The token is base64-encoded, and the secret is application-specific.",
        "redis-cli ping && ls -a src",
        "mysql -u app -p shop",
        'redis-cli -a "$REDIS_AUTH" ping',
        "mkdir -p plumtree",
        "token = readToken(request)",
        "credentials = self.make_credentials()",
        "connect(password=settings.db_password)",
    ],
)
def test_ordinary_words_are_not_taken_for_secrets(text):
    assert speakable(text, verbatim=True) == text


@pytest.mark.parametrize(
    ("clause", "sound"),
    [
        ("Option A is safer", "ʃən ˈeɪ ɪz"),
        ("A is safer", "ˈeɪ ɪz"),
        ("the fix is now live", "lˈaɪv"),
        ("Is the fix live?", "lˈaɪv"),
        ("I read the log and found the cause", "ɹˈɛd"),
        ("I already read it", "ɹˈɛd"),
        ("the turn IDs", "dˈiːz"),
    ],
)
def test_the_voice_gets_the_right_sense_of_a_word(clause, sound):
    assert sound in phonemes(speakable(clause))


@pytest.mark.parametrize(
    "clause",
    [
        "A test failed. It broke: A stack trace.",
        "The tests live in that folder, so let's live with it.",
        "Shall I read the log? If I read it, I'll say. Let it read the file.",
    ],
)
def test_the_other_senses_are_left(clause):
    assert homographs.respelled(clause) == clause


def test_a_cue_for_one_number_is_not_taken_for_another():
    assert speakable("took 5m, and the pod gets 500m CPU") == "took 5 minutes, and the pod gets 500m C P U"


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Fruit, e.g. plums", "Fruit, such as plums"),
        ("old -> new, or a->b", "old gives new, or a gives b"),
        ("`old -> new`", "old gives new"),
        ("Ask Siobhán's team, or Siobhán.", "Ask shiv awn's team, or shiv awn."),
    ],
)
def test_a_pronunciation_is_used_whatever_its_characters(written, said):
    assert speakable(written, {"e.g.": "such as", "->": "gives", "Siobhán": "shiv awn"}) == said
