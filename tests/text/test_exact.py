import re
import unicodedata

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from vocal.text import exact
from vocal.text.clauses import clauses
from vocal.text.speakable import speakable
from vocal.text.streamed import spoken_clauses
from vocal.text.tables import table

WORDS = table("speech")["exact"]
SIGNS = {
    said: written
    for group in ("signs", "operators", "openings", "closings")
    for written, said in WORDS[group].items()
}
SAYINGS = {said.lower(): written for written, said in WORDS["sayings"].items()}
SIGN = re.compile(
    rf"(?:special character (?:code ([0-9a-f ]+?)|(.+?)) end character|({'|'.join(SIGNS)})) "
    r"(?:repeated (\d+) times )?"
)
LETTERS = re.compile(
    rf"(all caps |capital |lowercase )?(?:({'|'.join(SAYINGS)}) |(?:the word )?([a-z]{{2,}}) |([a-z]) )"
)


def written_down(words):
    """A listener who follows the manual, and hears neither commas nor the case of the words."""
    heard = re.sub(r"\bA-", "A ", words).replace(",", "").lower() + " "
    text, last, caps = "", None, False
    while heard and heard != "empty text ":
        if found := SIGN.match(heard):
            code, name, sign, times = found.groups()
            one = (
                SIGNS[sign]
                if sign
                else unicodedata.lookup(name.upper())
                if name
                else chr(int(code.replace(" ", ""), 16))
            )
            text, last = text + one * int(times or 1), None
        elif found := re.match(r"(dash dash|dash|\d|redacted) ", heard):
            dashes = found[1].count("dash")
            text, last = text + (" " * bool(text) + "-" * dashes if dashes else found[1]), None
        else:
            found = LETTERS.match(heard)
            case, saying, word, letter = found.groups()
            kind = "letter" if letter else "word"
            caps = case == "all caps " or (caps and not case and last == kind == "letter")
            piece = SAYINGS.get(saying) or word or letter
            text += " " if not case and last and "word" in (last, kind) else ""
            text += piece.upper() if caps else piece.capitalize() if case == "capital " else piece
            last = kind
        heard = heard[found.end() :]
    return text


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("rm -rf /var/lib/app/build", "R M, dash R F, space, slash var slash lib slash app slash build"),
        ("rm -rf ~/", "R M, dash R F, space, tilde slash"),
        ("rm -rf / home", "R M, dash R F, space, slash, space, home"),
        ("git reset HEAD~3", "git reset, space, all caps head tilde 3"),
        ("git branch -D old", "git branch, dash capital D, old"),
        ("git branch -d old", "git branch, dash lowercase D, old"),
        ("cp -Rf src dot", "C P, dash capital R lowercase F, space, S R C, the word dot"),
        ("npm ci --dry-run", "N P M, space, C I, dash dash dry hyphen run"),
        (
            'ls | grep "a b" > out',
            "L S, pipe, grep, open quote, A, space, B, close quote, redirect to, out",
        ),
        ("make && echo $HOME", "make, double ampersand, echo, space, dollar sign all caps home"),
        ("kill $(cat pid)", "kill, space, dollar sign open paren cat pid close paren"),
        ("ls\u200b -l", "L S, special character, zero width space, end character, dash lowercase L"),
        ("cat \u0430", "cat, space, special character, cyrillic small letter a, end character"),
        ("echo\x1b done", "echo escape character, space, done"),
    ],
)
def test_a_command_has_the_same_exact_words_wherever_it_stands(command, said):
    assert exact.command(command) == said
    assert not exact.hides_something(command)
    assert speakable(f"Run `{command}` now.") == f"Run {said}, now."
    assert speakable(f"**Run** `{command}`.") == f"Run {said}."
    assert speakable(f"```sh\n{command}\n```") == speakable(f"```\n$ {command}\n```") == f"{said}."


TRICKY = sorted(
    {word for phrase in [*SIGNS, *SAYINGS, *WORDS["sayings"]] for word in phrase.split()}
    | {"dash", "capital", "lowercase", "all", "caps", "the", "word", "repeated", "times", "special", "end"}
    | {"empty", "text", "redacted", "two"}
)
PIECES = [*"aAbRx019 -\"'\\\n\t\r\0\x1b\x85é\u0430\u202e\u200b\ud800", " ", " -", "    ", "rm", "HEAD", "Git"]
commands = st.text(st.characters()) | st.lists(
    st.sampled_from(PIECES)
    | st.sampled_from(sorted(SIGNS.values()))
    | st.sampled_from(TRICKY)
    | st.sampled_from([*SIGNS, *SAYINGS, "all caps", "the word", "special character", "empty text"]),
    max_size=12,
).flatmap(lambda pieces: st.sampled_from(["".join(pieces), " ".join(pieces)]))


@settings(max_examples=2000)
@given(commands)
def test_the_words_give_the_command_back_so_no_two_commands_share_them(text):
    assume(not exact.hides_something(text))
    assert written_down(exact.command(text)) == text
    assert written_down(exact.path(text)) == text


@given(st.lists(commands, max_size=8).map(" ".join))
def test_clauses_lose_none_of_the_words(text):
    said = exact.command(text)
    assert said.isascii() and " ".join(clauses(said)) == said


def test_a_path_is_whole_and_its_spaces_are_said():
    assert exact.path("~/my notes/.env") == "tilde slash my, space, notes slash dot env"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("mysql -u root -phunter2", "dash lowercase P, redacted"),
        ("deploy --token abc123xyz", "token, space, redacted"),
        ("echo sk_live_\u200baaaabbbbccccdddd", "with invisible characters, echo, space, redacted"),
        ("echo sk_live_aaaabbbb\u200bccccdddd", "with invisible characters, echo, space, redacted"),
        ("git show 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39", "long hash starting 3 F 2 A"),
    ],
)
def test_what_is_left_out_is_owned_up_to(command, said):
    assert exact.command(command).endswith(said)
    assert exact.hides_something(command)


@pytest.mark.parametrize("length", range(250, 320, 7))
def test_streaming_never_cuts_a_command(length):
    command = "rm -rf /var/lib/app/build . ~/old/cache /srv/data"
    reply = f"{'so ' * (length // 3)}`{command}` is next."
    assert exact.command(command) in " ".join(spoken_clauses(reply, {}))


@pytest.mark.parametrize(
    ("command", "heard"),
    [
        ("rm -rf /var/lib/app/build", "rm dash rf space slash var slash lib slash app slash build"),
        ("rm -rf ~/", "rm dash rf space tilde slash"),
        ("git branch -D old", "branch dash capital d old"),
        ("git branch -d old", "branch dash lowercase d old"),
        ("ls -la *.py", "ls dash la space star dot py"),
        ("cd /tmp; ls -A", "cd space slash tmp semicolon ls dash capital a"),
        ("make clean && make test", "make clean double ampersand make test"),
    ],
)
def test_the_voice_says_the_words_clearly(command, heard, spoken, listener):
    text = listener.take_down(spoken(exact.command(command)))
    assert heard.replace(" ", "") in re.sub(r"[ ,]", "", text.lower()), text
