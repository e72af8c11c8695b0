"""Whom the words are for: the agent by name, whoever can stop it, or someone else in the room."""

import re
from collections.abc import Collection

from vocal.text.fillers import words

_LEAD_INS = frozenset(["hey", "hi", "hello", "ok", "okay", "oh", "um", "uh", "er", "ah"])
_BEFORE_PROJECT = frozenset(["in", "for", "to", "the", "project"])
_OUTBURST = (
    r"(?:(?:no|nope|oh|whoa|woah|hey|ok|okay|um|uh|ah|oops|sorry|please|just|actually|now|god|damn|shit"
    r"|(?:can|could|would|will) you|i said|let's"
    r"|you (?:can|should|need to|have to)|i (?:need|want) you to) )*"
)
_HARM = (
    r"do|touch|run|delete|remove|drop|change|edit|push|commit|merge|deploy|send|install|overwrite|write"
    r"|continue|proceed|go (?:on|ahead)|you dare"
)
_STOPS = (
    r"stop(?! (?:by|over|off|in|listening)\b)|wait(?! (?:for (?:me|us)|(?:till|until) you (?:see|hear))\b)"
    rf"|(?:hold|hang) on(?! to\b)|hold (?:it|up|off|everything)|halt|abort|(?:don't|do not) (?:{_HARM})"
    r"|cancel (?:that|it|this)|(?:cancel|pause|freeze|don't|(?:that's )?enough|cut it out|knock it off)$"
    r"|pause (?:that|it|there|for)|not so fast"
)
_STOP = re.compile(rf"{_OUTBURST}(?:{_STOPS})\b")
_LAST_STOP = re.compile(rf"{_OUTBURST}(?:(?:stop(?: it| that| now)?|wait|hold on|hang on|abort|please) ?)+")
_ORDER_TO_STOP = re.compile(
    rf"{_OUTBURST}(?:(?:stop|abort|halt|cancel)(?: (?:(?:the|that|this) command|it|that|this|everything))?"
    r"(?: (?:right )?now)?(?: please)?(?: |$))+"
)
_REASON = re.compile(r"(?:wrong|no|not|don't|do not|wait|that's|it's|you're|you|i|we|we're|is|use)\b")
_LONGEST_OUTCRY = 10
"""In words. A longer utterance that ends on "stop" is telling a story."""
_OBJECTION = re.compile(
    rf"{_OUTBURST}(?:no|nope|oops|never ?mind|undo(?: that| it)?|(?:one|a) (?:sec|second|moment|minute)"
    r"|not (?:that|this|those|there|yet|now|like that)(?: \w+)?|leave (?:it|that)(?: alone)?"
    r"|(?:that's |that is |it's )?(?:the )?(?:wrong(?: \w+)?|not (?:right|it|what i (?:meant|said|wanted))))"
)
_CORRECTION = re.compile(
    r"(?:(?:oh|um|uh|er|ah|hmm|ok|okay|well|but|and|or) )*"
    r"(?:actually|no(?! (?:problem|worries|one|thanks))|nope|oops|sorry|i meant?|rather|instead|correction"
    r"|on second thoughts?|never ?mind|forget (?:it|that)|scratch that|make (?:it|that)|undo|revert|not"
    r"|(?:keep|leave) (?:it|that|them|those)|don't(?! (?:you|worry|know))|do not"
    r"|i (?:changed my mind|take that back)"
    r"|(?:that's )?(?:the )?wrong)\b|.* instead$"
)
_KIN = r"honey|hon|babe|darling|sweetie|sweetheart|dear|mom|mum|mommy|mummy|dad|daddy|kids|guys"
_CALLS_ANOTHER = re.compile(
    rf"^\W*(?:(?i:hey|hi|hello|bye|morning|thanks),? [A-Z][a-z]+|(?i:{_KIN}))[,.!?]|, (?i:{_KIN})\W*$"
)
_SMALL_TALK = re.compile(
    r"(?:(?:hey|hi|oh|um|uh|so|yeah|ok|okay|sorry|by the way) )*"
    r"(?:(?:(?:what|where|when|who|how)(?: \w+)? )?"
    r"(?:did|do|have|are|were|can|could|would|will|shall)(?:n't)? (?:you|we)\b"
    r"|(?:what|where|when|who|how)(?:'s| is| was| are| time)\b|(?:is|has) (?:any|some)(?:one|body)\b"
    r"|i'll be (?:right )?(?:there|down|out|with you|back)\b|(?:i'm )?coming$|come in$|see you\b"
    r"|i'm (?:on a call|on the phone|in a meeting|working$|busy))"
)
_POINTS_BACK = frozenset(words("it that this them those these also too again instead same other one ones"))
_WORK = frozenset(
    words(
        "add api app argument branch bug build cache change check class clean code column command comment "
        "commit compile config coverage create data database debug delete dependency deploy diff directory "
        "doc documentation done edit endpoint error explain fail failure feature field file find finish fix "
        "flag folder format function import index install issue library line lint list log mean merge "
        "method migration module move name next option output package page pass patch plan problem progress "
        "project pull push query read readme refactor release remove rename repo request result revert "
        "review run save schema script search server setting show start status step string summarise "
        "summarize summary sure table task test think try type understand update use variable version "
        "warning work write wrong"
    )
)
_LEAST_TOPIC_LETTERS = 4
_COMMON = frozenset(
    words("what what's where when have were could would will shall your want like some with there")
)


def proper(name: str) -> str:
    """ "Jarvis", from "Hey Jarvis"."""
    *before, last = name.split() or [""]
    return " ".join([*(word for word in before if word.lower() not in _LEAD_INS), last])


def hint(name: str) -> str:
    """Shows a recogniser the name in use. Given the bare word, it seldom expects the same again."""
    name = proper(name)
    return f"Hey {name}. {name}, go on. Thanks, {name}. It works"


def _sound(word: str) -> str:
    """ "Claude", "cloud", "clod" and "clawed" all give "kl_d", and "cold" does not."""
    word = re.sub(r"(?<=[^aeiou])e$", "", word.replace("ph", "f").replace("ck", "k").replace("c", "k"))
    return re.sub(r"(.)\1+", r"\1", re.sub(r"[aeiouy][aeiouwy]*", "_", word))


def split(text: str, name: str) -> tuple[str, str, str]:
    """Any "hey" or "okay", then the words that stand where the name would, and then the rest."""
    wanted = words(proper(name))
    tokens = list(re.finditer(r"(?i:o\.k\b\.?)|\w+(?:['’]\w+)?", text))
    lead_ins = _LEAD_INS.difference(wanted)
    while tokens and tokens[0][0].lower().replace(".", "") in lead_ins:
        tokens.pop(0)
    head = tokens[: len(wanted)]
    start, end = (head[0].start(), head[-1].end()) if head else (len(text), len(text))
    return text[:start], text[start:end], text[end:]


def is_set_off(rest: str) -> bool:
    """Whether the words before `rest` stand apart from it, as a name does."""
    return not re.match(r"[\s-]*\w", rest) or rest.startswith(" -")


def after_name(text: str, name: str) -> str | None:
    """What follows the name that `text` opens with, or None if it does not."""
    lead, head, rest = split(text, name)
    said, wanted = words(head), words(proper(name))
    # Whoever chose "OK Computer" does not want "Computer science is hard" to count.
    is_whole = said == wanted and (proper(name) == name or bool(words(lead)))
    # A word that only sounds like the name must also be set off like one: not "Cloud storage is cheap."
    is_alike = is_set_off(rest) and list(map(_sound, said)) == list(map(_sound, wanted))
    return re.sub(r"^\W+", "", rest).lower() if wanted and (is_whole or is_alike) else None


def _clauses(text: str, name: str) -> list[str]:
    called = " ".join(words(proper(name)))
    parts = (" ".join(words(part)) for part in re.split(r"[,.!?;:—…]", after_name(text, name) or text))
    return [part for part in parts if part and part != called]


def is_call_to_stop(text: str, name: str) -> bool:
    """Whether it is an ordinary way to say stop, which anyone may."""
    clauses = _clauses(text, name)
    said = " ".join(clauses)
    openings = (" ".join(clauses[:length]) for length in range(1, min(len(clauses), _LONGEST_OUTCRY) + 1))
    if any(map(_STOP.match, openings)):
        return True
    is_brief = 0 < len(said.split()) <= _LONGEST_OUTCRY
    return is_brief and clauses[-1] != "please" and bool(_LAST_STOP.fullmatch(clauses[-1]))


def is_emphatic(text: str) -> bool:
    """Of a call to stop. In conversation, people say "wait" and "hang on" to each other."""
    return not {"stop", "halt", "abort", "cancel", "don't"}.isdisjoint(words(text))


def is_order_to_stop(text: str, name: str) -> bool:
    """Of a call to stop: whether it is about what is running. "Stop the server" is a task, and not that."""
    # A recogniser often leaves out the mark after "stop", so a reason that follows has to show where it is.
    rests = (
        clause[found.end() :].strip()
        for clause in _clauses(text, name)
        if (found := _ORDER_TO_STOP.match(clause))
    )
    return any(not rest or _REASON.match(rest) for rest in rests)


def is_objection(text: str, name: str) -> bool:
    """ "No, no!" or "Wrong file". People say these to each other all day, so it matters who is about."""
    return bool(_OBJECTION.fullmatch(" ".join(_clauses(text, name))))


def is_correction(text: str) -> bool:
    """Whether it takes back or changes what was said just before."""
    return bool(_CORRECTION.match(" ".join(words(text))))


def _stems(said: Collection[str]) -> set[str]:
    endings = ("", "s", "es", "d", "ed", "ing", "ning", "ted")
    return {word.removesuffix(ending) + e for word in said for ending in endings for e in ("", "e")}


def is_aside(text: str, name: str, conversation: str) -> bool:
    """Whether it calls someone else, or is small talk with no tie to the work or to `conversation`."""
    if after_name(text, name) is not None:
        return False
    said = words(text)
    if _CALLS_ANOTHER.search(text) and not set(words(proper(name))) <= set(said):
        return True
    if not _SMALL_TALK.match(" ".join(said)) or re.search(r"\w[_./]\w|[a-z][A-Z]|[A-Z]{2}", text):
        return False
    topics = {word for word in words(conversation) if len(word) >= _LEAST_TOPIC_LETTERS} - _COMMON
    is_tied = _POINTS_BACK.intersection(said) and said[-3:] != ["time", "is", "it"]
    return not is_tied and _stems(said).isdisjoint(_WORK | topics)


def is_for_agent(text: str, name: str, *, by_name_only: bool = False) -> bool | None:
    """None while the words so far could go either way."""
    if after_name(text, name) is not None or (is_call_to_stop(text, name) and not by_name_only):
        return True
    said = words("".join(split(text, name)[1:]))
    may_stop = re.fullmatch(
        rf"{_OUTBURST}(?:(?:hold|hang|do|do not) )?", "".join(f"{word} " for word in said)
    )
    return None if may_stop or said == words(proper(name))[: len(said)] else False


def project_named(text: str, name: str, projects: Collection[str]) -> str | None:
    """The project in "Claude, in Lighthouse, run the tests". One that is only mentioned does not count."""
    said = words(after_name(text, name) or "")
    while said and said[0] in _BEFORE_PROJECT:
        said.pop(0)
    openings = {"".join(said[:length]).replace("_", "") for length in range(1, 5)}
    named = [project for project in projects if re.sub(r"[\W_]", "", project.lower()) in openings - {""}]
    return max(named, key=len, default=None)
