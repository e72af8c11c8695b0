import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocal.audio.samples import SPEECH_RATE_HZ, join
from vocal.providers.piper import Piper
from vocal.text import alphabets, exact, notation
from vocal.text.clauses import clauses
from vocal.text.speakable import speakable
from vocal.text.streamed import spoken_clauses


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("$500, €20 or £3.50", "500 dollars, 20 euros or 3 pounds and 50 pence"),
        ("$1.2M, $3 billion, $1, $0.99", "1.2 million dollars, 3 billion dollars, 1 dollar, 99 cents"),
        ("a $5 fee, -$5, $5-$10/mo", "a 5 dollar fee, minus 5 dollars, 5 to 10 dollars per month"),
        ("20 € or 99¢", "20 euros or 99 cents"),
        ("between $5 and $6, or `$1`", "between 5 dollars and 6 dollars, or dollar 1"),
        ("1e-5 and `lr=2.5E3`", "1 times 10 to the minus 5 and lr equals 2.5 times 10 to the power of 3"),
        ("x² or 10⁻³", "x squared or 10 to the power of minus 3"),
        ("2026-03-04T14:05:00Z", "March 4th, 2026, at fourteen oh five UTC"),
        ("25/12/1999, Jan. 5 or 3/4/2026", "December 25th, nineteen ninety-nine, January 5th or 3, 4, 2026"),
        ("the 1990s, and in 1776.", "the nineteen nineties, and in seventeen seventy-six."),
        ("9am-5:30pm, not 12:00", "nine AM to five thirty PM, not twelve o'clock"),
        ("Part III, Part I and Henry VIII", "Part 3, Part 1 and Henry the 8th"),
        ("the part I like is the IV", "the part I like is the I V"),
        ("-5°C, 1/2 cup, 3/4 tests, 5-10%", "minus 5 degrees Celsius, one half cup, 3 of 4 tests, 5 to 10%"),
        ("Dr. Lee at 9 a.m. tomorrow", "Doctor Lee at nine AM tomorrow"),
        ("Dr.\xa0Lee at 9:30\u202fAM", "Doctor Lee at nine thirty AM"),
        ("Tea, etc. Then at 5 p.m. We go.", "Tea, et cetera. Then at five PM. We go."),
        ("No. 5 tests failed, see No. 3", "No. 5 tests failed, see Number 3"),
        (r"$\frac{a}{b}$", "A-over b"),
        (r"$\frac{x+y}{z}$", "open paren x plus y, close paren, over z"),
        (r"$x+\frac{y}{z}$", "x plus y over z"),
        (r"$x^{n+1}$", "x to the power of open paren n plus 1, close paren"),
        (r"$x^{-1} + 1$", "x to the power of minus 1 plus 1"),
        (r"$x-\left(y+z\right)$", "x minus open paren y plus z, close paren"),
        (r"$\frac{1}{2x}$", "1 over open paren 2 times x, close paren"),
        (r"$2x+4s$", "2 times x plus 4 times s"),
        (r"So $x_i^2 \le \sqrt{2}$.", "So x sub i squared is at most the square root of 2."),
        (r"\(E=mc^2\) in $O(n \log n)$", "E equals m c squared in O of n log n"),
        ("$$\n\\sum_{i=1}^{n} i\n$$", "the sum from i equals 1 to n of i"),
        (r"$\frac{a$ and $\odd{z}$", "a formula, on screen and odd z"),
        ("Set $HOME/$USER in app.py:12:30", "Set dollar HOME slash dollar USER in app dot py, line 12"),
        ("Das kostet $20 um 14:30 Uhr.", "Das kostet $20 um 14:30 Uhr."),
    ],
)
def test_notation_is_read_as_a_person_reads_it(written, said):
    assert speakable(written) == said


@pytest.mark.parametrize(
    "sentence",
    ["Meet Dr. Lee at 9 a.m. tomorrow.", "See Fig. 3 by 5 p.m. Monday.", "The U.S. Army etc. left."],
)
def test_an_abbreviation_does_not_end_a_sentence(sentence):
    assert list(clauses(f"{sentence} Go.")) == [sentence, "Go."]
    assert list(spoken_clauses(f"{sentence} Go.", {})) == [speakable(sentence), "Go."]


@given(st.lists(st.sampled_from([*"$£-/:.,1029 IVXe²", "Dr.", "Part ", "a.m.", "2026", "Jan "])).map("".join))
def test_the_exact_words_of_a_command_are_left_alone(text):
    notation.in_words(text)
    assert notation.in_words(exact.command(text)) == exact.command(text)


@pytest.mark.parametrize(
    ("written", "heard"),
    [
        ("The ticket costs $45 today.", r"costs \$45 today"),
        ("We paid €20 for lunch.", r"(€20|20 euros) for"),
        ("The tea is £3.50 now.", r"£3\.50|(3|three) pounds and 50 pence"),
        ("They raised $1.2M last year.", r"\$1\.2 million"),
        ("The rate is 1e-5 now.", r"10 to the minus (5|five)"),
        ("It is due on 2026-03-04.", r"March 4(th)?, 2026"),
        ("Read Part III first.", r"part (3|three|III),? first"),
        (r"The ratio is $\frac{a}{b}$ here.", r"a.over.b"),
        ("See Dr. Lee at 9 a.m. tomorrow.", r"Dr\. (Lee|Li) at 9 ?a\.?m\.? tomorrow"),
        ("It says 你好，世界。再见。 at the top.", r"says,? Chinese text,? at the top"),
    ],
)
def test_the_voice_says_it_rightly_with_no_other_rewriting(written, heard, whisper, voice):
    text = whisper.transcribe(join(audio.at(SPEECH_RATE_HZ).samples for audio in voice.stream(written))).text
    assert re.search(heard, text, re.IGNORECASE), text


@pytest.fixture(scope="module")
def voice():
    return Piper(None, None, repeatable=True)


@pytest.mark.parametrize(
    ("written", "language", "said", "lacking"),
    [
        ("Say 你好，世界。再见 now", "en", "Say (Chinese text) now", ["Chinese"]),
        ("日本語です or Привет, мир", "de", "(Japanese text) or (Cyrillic text)", ["Japanese", "Cyrillic"]),
        ("Привет, мир", "ru", "Привет, мир", []),
        ("café, π or 5 µs — Ｈｉ 𝐁ob in Việt", "en", "café, π or 5 µs — Hi Bob in Viet", []),
    ],
)
def test_a_script_that_the_voice_lacks_gets_one_notice(written, language, said, lacking):
    text, scripts = alphabets.readable(written, language)
    assert (" ".join(text.split()), scripts) == (said, lacking)
