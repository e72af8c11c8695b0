"""How long a pause must last before it ends the turn, judged from the words so far.

A question or a request hands the turn over. A statement often leads up to one, so it gets longer, and
a sentence that has stopped halfway gets longest. The word lists are English: other languages are
judged by their punctuation.
"""

import re
from dataclasses import dataclass
from enum import Enum

from vocal.providers.base import Transcript
from vocal.text.fillers import HESITATIONS, words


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
    """Added gradually as a turn grows long: someone who is explaining pauses to think."""


PACES = {
    "quick": Pace(0.3, 0.6, 1.0, 2.0, 0.3),
    "normal": Pace(0.56, 1.1, 1.9, 2.6, 0.8),
    "patient": Pace(1.2, 2.0, 3.0, 4.5, 1.2),
}
"""The wait where the end of a turn is final."""
SHORT_PACES = {
    "quick": Pace(0.2, 0.25, 0.5, 1.0, 0.2),
    "normal": Pace(0.26, 0.32, 0.8, 1.4, 0.6),
    "patient": Pace(0.8, 1.1, 1.6, 2.6, 0.9),
}
"""The wait where more speech can still be added, so that a misjudged pause costs no words."""
SURE_AFTER_S = {"quick": 1.2, "normal": 1.8, "patient": 2.6}
"""The least silence before the agent may act on words that went out after the short wait."""
THINKING_S = 8.0
"""The wait after "let me think" in the middle of an utterance."""
CALLED_S = 4.0
"""The wait after the agent's name alone."""


@dataclass(frozen=True)
class Talk:
    """An utterance up to its present pause."""

    heard: Transcript
    language: str
    length_s: float
    longest_pause_s: float
    """The longest after which the speaker has gone on."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NEVER_LAST = HESITATIONS | _set(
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
_LEAD_INS = HESITATIONS | _set(
    "ok okay so and then now also well yes yeah no hey hi oh actually alright just but"
)
_ANSWERS = _set("yes yeah yep no nope ok okay sure right correct thanks done goodbye stop")
_CLOSERS = re.compile(r"\b(bye|goodbye|thanks|thank you( (so|very) much)?|(be|that's|that is) (all|it))$")
_OPENERS = _set("ok okay alright great well so right oh stop wait")
_TIMES = _set(
    "yesterday today tomorrow tonight overnight sometimes often later earlier first next lately still again "
    "perhaps anyway however otherwise instead meanwhile somehow"
)
_REPORTS = _set("is are was were has had did broke went came ran got fails works passes")
_PARTICLES = _set("in on")
_PHRASAL_VERBS = _set("turn switch put leave keep log sign check plug fill go come move carry hold hang")
_WANTS_AN_OBJECT = _set("get have like want need")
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
    | _TIMES
    | _set(
        "you there here after before such not only even yet though since once under over upon through that's"
    )
)
_JOINS = _set("and but or nor because unless except although if when with without for to in on at from plus")
_THINKS = re.compile(r"\b(let me (think|see)|give me a (second|moment|minute))$")
_REQUEST = re.compile(
    r"(can|could|would|will|may|shall|should) (i|you|we)\b|(i|we)('d| would) (like|love|prefer)\b"
    r"|(i|we) (want|need|wanna)\b|(i|we)('ll| will) (have|take)\b"
)


def goes_on(text: str) -> bool:
    """Whether it opens as the rest of a sentence does."""
    return next((word for word in words(text) if word not in HESITATIONS), "") in _JOINS


def asks_for_time(text: str) -> bool:
    return bool(_THINKS.search(" ".join(words(text)[-4:])))


def _without_lead_in(sentence: list[str]) -> list[str]:
    while len(sentence) > 1 and sentence[0] in _LEAD_INS | _TIMES:
        sentence = sentence[1:]
    return sentence


def _asks(sentence: list[str]) -> bool:
    sentence = _without_lead_in(sentence)
    first, second = [*sentence, ""][:2]
    # A word that takes an object is a verb, unless that has a verb of its own: "Monday the build broke."
    takes_object = (
        first not in _NOT_VERBS
        and not first.endswith(("ly", "ing", "ed"))
        and second in _OBJECT_STARTS
        and not _REPORTS.intersection(sentence[2:])
        and not sentence[-1].endswith("ed")
    )
    return (
        first in _VERBS
        or takes_object
        or sentence[-1] == "please"
        or bool(_REQUEST.match(" ".join(sentence)))
    )


def _ends_a_verb(sentence: list[str]) -> bool:
    """Whether a small last word completes the sentence: "Turn it on", "Do that"."""
    *before, last = sentence
    if last == "that":
        return bool(before) and before[-1] in _VERBS
    # "Put the file in" wants a place, but "Put it in" and "Turn the logging on" are whole.
    takes_particle = _PHRASAL_VERBS.intersection(before[-2:]) or {"turn", "switch"}.intersection(before)
    return last in _PARTICLES and bool(takes_particle)


def ending(text: str, language: str = "en") -> Ending:
    text = text.rstrip(" \"'”’)")
    sentence = words(re.split(r"[.!?]\s+", text)[-1])
    if not sentence or text.endswith(("...", "…", ",", "-", "—", ":", ";", "、", "，")):
        return Ending.UNFINISHED
    question, closed = text.endswith(("?", "？", "؟")), text.endswith((".", "!", "。", "！", "।"))
    if language not in ("en", "auto"):
        return Ending.HANDS_OVER if question else Ending.STATEMENT if closed else Ending.OPEN
    last = sentence[-1]
    if last in _STRANDED and len(sentence) > 3:
        asks_what = question and sentence[0] in _QUESTION_WORDS
        if asks_what or "else" in sentence:
            return Ending.STATEMENT  # "What is this for?"
    if last in _NEVER_LAST:
        return Ending.UNFINISHED
    if _is_final(sentence) or ((question or closed) and _ends_a_verb(sentence)):
        return Ending.HANDS_OVER
    # A recogniser likes to finish a sentence: "Can I get…" comes back as "Can I get it?".
    if last in _SELDOM_LAST or (last == "it" and _WANTS_AN_OBJECT.intersection(sentence[-2:-1])):
        return Ending.OPEN
    # It often leaves out the full stop, so its absence is only weak evidence.
    return Ending.HANDS_OVER if question or (closed and _asks(sentence)) else Ending.STATEMENT


def _is_final(sentence: list[str]) -> bool:
    """A short answer or a leave-taking, which stays one however unsure the recogniser is."""
    return (len(sentence) <= 2 and sentence[-1] in _ANSWERS) or bool(_CLOSERS.search(" ".join(sentence)))


def _ending_of(heard: Transcript, language: str) -> Ending:
    """A last word that is a mere guess may only be the recogniser's way to finish the sentence."""
    before = heard.text.rpartition(" ")[0]
    if before and heard.last_word_confidence < 0.1 and ending(before, language) is Ending.UNFINISHED:
        return Ending.UNFINISHED
    return ending(heard.text, language)


def _allowing_for_doubt(heard: Transcript, language: str) -> Ending:
    """Words that may be misheard are weaker evidence that the user has finished."""
    found, said = _ending_of(heard, language), words(heard.text)
    if found not in (Ending.HANDS_OVER, Ending.STATEMENT) or said[-1] in _ANSWERS or _is_final(said):
        return found
    # "with…" comes back as "with it."
    if heard.last_word_confidence < 0.5 and _NEVER_LAST.intersection(said[-2:-1]):
        return Ending.OPEN
    return Ending.STATEMENT if heard.confidence < 0.65 else found


def _wait_s(pace: Pace, found: Ending, growth: float, longest_pause_s: float) -> float:
    base_s = {
        Ending.HANDS_OVER: pace.hands_over_s,
        Ending.STATEMENT: pace.statement_s,
        Ending.OPEN: pace.open_s,
        Ending.UNFINISHED: pace.unfinished_s,
    }[found]
    grown_s = base_s + pace.long_turn_s * min(max(growth, 0), 1)
    return min(max(grown_s, min(1.2 * longest_pause_s, 2 * base_s)), pace.unfinished_s)


def wait_s(pace: Pace, talk: Talk) -> float:
    """The silence that ends a turn for good."""
    found = _allowing_for_doubt(talk.heard, talk.language)
    return _wait_s(pace, found, (talk.length_s - 5) / 10, talk.longest_pause_s)


def short_wait_s(pace: str, talk: Talk) -> float:
    """The silence after which the words go out, where the speaker can still go on."""
    # People often open with a lone "okay" or "stop", and then think.
    opens = _OPENERS.issuperset(words(talk.heard.text))
    found = Ending.OPEN if opens else _ending_of(talk.heard, talk.language)
    growth = 0 if found is Ending.HANDS_OVER and talk.length_s < 8 else (talk.length_s - 4) / 8
    return _wait_s(SHORT_PACES[pace], found, growth, talk.longest_pause_s)


def sure_after_s(pace: str, talk: Talk) -> float:
    """The silence after which the agent may act on them."""
    return max(SURE_AFTER_S[pace], wait_s(PACES[pace], talk))
