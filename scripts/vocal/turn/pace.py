"""How long a pause must last before it ends the turn, judged from the words so far.

A question or a request hands the turn over. A statement often leads up to one, so it gets longer, and
a sentence that has stopped halfway gets longest. The word lists are English: other languages are
judged by their punctuation.
"""

import re
from dataclasses import dataclass
from enum import Enum

from vocal.providers.base import Transcript


class Ending(Enum):
    HANDS_OVER = "hands over"
    STATEMENT = "statement"
    OPEN = "open"
    UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Pace:
    """Seconds of silence for each kind of ending."""

    hands_over_s: float
    statement_s: float
    open_s: float
    unfinished_s: float
    long_turn_s: float
    """Added gradually as a turn goes from 5 s to 15 s: someone who is explaining pauses to think."""


PACES = {
    "quick": Pace(0.3, 0.6, 1.0, 2.0, 0.3),
    "normal": Pace(0.56, 1.1, 1.9, 2.6, 0.8),
    "patient": Pace(1.2, 2.0, 3.0, 4.5, 1.2),
}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_HESITATIONS = _set("uh uhh um umm er erm ah eh hm hmm hmmm mm mmm")
_NOISES = _HESITATIONS | _set("you ahem cough coughs coughing ugh huh oh ooh ha hah heh haha phew shh beep")
_NEVER_LAST = _HESITATIONS | _set(
    "a an the my your our their its and or but nor because if unless although whereas whether than "
    "of to with without for from into onto at by via as between i i'm i'd i'll i've we're we'll it's "
    "they're there's let's very some any every plus called named"
)
_SELDOM_LAST = _set(
    "in on about like so then that which when while where is are was were be been has have had can could "
    "would should will might must want need also just maybe actually well we they he she his get make"
)
_STRANDED = _set("of to with for from into at by as")
_QUESTION_WORDS = _set("what what's which where where's who who's how why when")
_LEAD_INS = _HESITATIONS | _set(
    "ok okay so and then now also well yes yeah no hey hi oh actually alright just but"
)
_ANSWERS = _set("yes yeah yep no nope ok okay sure right correct thanks done goodbye stop")
_VERBS = _set(
    "add apply build call cancel change check clean close commit continue copy create delete deploy do don't "
    "explain find fix format get give go help install keep leave let's list look make merge move open please "
    "print pull push put read rebase refactor remove rename replace revert review rewrite run save search "
    "send set show skip start stop switch take tell try undo update use write"
)
_OBJECT_STARTS = _set("a an the me us it this that these those my our all some")
_NOT_VERBS = (
    _NEVER_LAST
    | _SELDOM_LAST
    | _OBJECT_STARTS
    | _QUESTION_WORDS
    | _set(
        "you there here after before such not only even yet though since once under over upon through that's"
    )
)
_REQUEST = re.compile(
    r"(can|could|would|will|may|shall|should) (i|you|we)\b|(i|we)('d| would) (like|love|prefer)\b"
    r"|(i|we) (want|need|wanna)\b|(i|we)('ll| will) (have|take)\b"
)
_BACKCHANNELS = _NOISES | _set("mhm mmhmm yeah right okay ok uhhuh")


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.lower().replace("’", "'"))


def is_noise(text: str) -> bool:
    """Nothing, a hesitation, or what Whisper writes for a cough. "Uh-huh" and "mm-hmm" are answers."""
    return _NOISES.issuperset(words(text)) and words(text) not in (["uh", "huh"], ["mm", "hmm"])


def is_backchannel(text: str) -> bool:
    """The sounds of someone who is following along."""
    return _BACKCHANNELS.issuperset(words(text))


def _asks(sentence: list[str]) -> bool:
    while len(sentence) > 1 and sentence[0] in _LEAD_INS:
        sentence = sentence[1:]
    first, second = [*sentence, ""][:2]
    takes_object = (
        first not in _NOT_VERBS and second in _OBJECT_STARTS and not first.endswith(("ly", "ing", "ed"))
    )
    return (
        first in _VERBS
        or takes_object
        or sentence[-1] == "please"
        or bool(_REQUEST.match(" ".join(sentence)))
    )


def ending(text: str, language: str = "en") -> Ending:
    text = text.rstrip(" \"'”’)")
    sentence = words(re.split(r"[.!?]\s+", text)[-1])
    if not sentence or text.endswith(("...", "…", ",", "-", "—", ":", ";", "、", "，")):
        return Ending.UNFINISHED
    question, closed = text.endswith(("?", "？", "؟")), text.endswith((".", "!", "。", "！", "।"))
    if language not in ("en", "auto"):
        return Ending.HANDS_OVER if question else Ending.STATEMENT if closed else Ending.OPEN
    last = sentence[-1]
    if question and sentence[0] in _QUESTION_WORDS and len(sentence) > 3 and last in _STRANDED:
        return Ending.STATEMENT  # "What is this for?"
    if last in _NEVER_LAST:
        return Ending.UNFINISHED
    if last == "that" and len(sentence) > 1 and sentence[-2] in _VERBS and (question or closed):
        return Ending.HANDS_OVER  # "Do that."
    if last in _SELDOM_LAST:
        return Ending.OPEN
    if question or (len(sentence) <= 2 and last in _ANSWERS):
        return Ending.HANDS_OVER
    if not closed:
        return Ending.STATEMENT if len(words(text)) == 1 else Ending.OPEN
    return Ending.HANDS_OVER if _asks(sentence) else Ending.STATEMENT


def _allowing_for_doubt(heard: Transcript, language: str) -> Ending:
    """Words that may be misheard are weaker evidence that the user has finished."""
    found, said = ending(heard.text, language), words(heard.text)
    if found not in (Ending.HANDS_OVER, Ending.STATEMENT) or said[-1] in _ANSWERS:
        return found
    # Whisper likes to finish a sentence: "with…" comes back as "with it."
    if heard.last_word_confidence < 0.5 and _NEVER_LAST.intersection(said[-2:-1]):
        return Ending.OPEN
    if heard.confidence < 0.65:
        return Ending.STATEMENT if found is Ending.HANDS_OVER else Ending.OPEN
    return found


def wait_s(pace: Pace, heard: Transcript, language: str, turn_s: float, longest_pause_s: float) -> float:
    """The silence that ends a turn of `turn_s` whose speaker has gone on after `longest_pause_s`."""
    base_s = {
        Ending.HANDS_OVER: pace.hands_over_s,
        Ending.STATEMENT: pace.statement_s,
        Ending.OPEN: pace.open_s,
        Ending.UNFINISHED: pace.unfinished_s,
    }[_allowing_for_doubt(heard, language)]
    grown_s = base_s + pace.long_turn_s * min(max((turn_s - 5) / 10, 0), 1)
    return min(max(grown_s, min(1.2 * longest_pause_s, 2 * base_s)), pace.unfinished_s)
