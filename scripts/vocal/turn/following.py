"""The words of a listener who is following along, and when they answer a question instead."""

import re

from vocal.text.fillers import is_noise, words

_SOUNDS = r"m+h*m*|h+m+|u+h+|huh|uhhuh|a+h+a?|o+h+|u+m+|ha(ha)*|hah|wow|whoa|mhmm|mmhmm|gotcha"
_ASSENT = (
    r"yes|yeah|yep|yup|ya|yah|ok|okay|k|right|alright|all right|sure|sure thing|of course|indeed|exactly"
    r"|absolutely|definitely|totally|certainly|agreed|understood|noted|roger( that)?|copy that|really"
    r"|fair enough|no problem|no worries|thanks|thank you|well"
)
_PRAISE = (
    r"good|great|fine|nice|cool|neat|perfect|excellent|awesome|lovely|brilliant|wonderful|interesting|true"
    r"|right|correct|fair|clear|reasonable|sensible|helpful|ok|okay|weird|odd|strange|funny"
)
_PHRASES = (
    rf"((that|this|it)('s| is| sounds| seems| looks) |sounds |seems |looks )?((very|so|pretty|quite|all) )?"
    rf"({_PRAISE})( (point|idea|catch|call|job|work|stuff|one|to know|to hear|to me))?"
    r"|((that|this|it) )?(all )?(makes?|made) ((perfect|total|a lot of) )?sense( to me)?"
    r"|i (see|understand|know|agree|follow|hear you|get it|get that|get you)( (now|what you mean))?"
    r"|(i |i've )?got (it|that|you|ya)|you're right|i'm (with you|listening|following)"
    r"|(i )?(like|love) (it|that)|i thought so"
    r"|(go|carry) on|keep going|(that )?(works|figures|explains it)( for me)?"
)
_ELSEWHERE = (
    r"ja|genau|gut|klar|alles klar|stimmt|ach so|verstehe|sí|si|vale|claro|ya veo|entiendo|bueno"
    r"|bien|de acuerdo|oui|ouais|d'accord|je vois|très bien|sim|tá|certo|entendi|va bene|capito"
    r"|да|ага|понятно|はい|うん|なるほど|嗯|对|好的"
)
_FOLLOWING = re.compile(rf"(({_SOUNDS}|{_ASSENT}|{_PHRASES}|{_ELSEWHERE}) )*")
_MOST_WORDS = 8
_ANSWERED_WITHIN, _ANSWERED_AHEAD = 6, 4
"""Words after a question mark, and before one, in which a reply to it may come."""


def is_following(text: str) -> bool:
    """Whether it is nothing but the sounds and phrases of someone who wants the speaker to go on."""
    said = words(text)
    is_short = len(said) <= _MOST_WORDS
    return is_noise(text) or (is_short and bool(_FOLLOWING.fullmatch("".join(f"{word} " for word in said))))


def awaits_answer(spoken: str, unspoken: str) -> bool:
    """Whether the reply is at a question, or so near its end that anything said is the answer."""
    near = spoken.split()[-_ANSWERED_WITHIN:] + unspoken.split()[:_ANSWERED_AHEAD]
    return len(unspoken.split()) <= 2 or any(mark in word for word in near for mark in "?？؟")
