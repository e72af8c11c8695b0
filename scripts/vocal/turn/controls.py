"""What the user can ask of the session itself. Each counts only as a whole utterance."""

import re
from enum import Enum

from vocal.turn import phrases


class Control(Enum):
    """Each value is the pattern of its words."""

    REPEAT = r"repeat( (that|it))?|say (that|it) again|come again"
    SLOWER = r"((speak|talk|a bit|a little) )?slower|slow down"
    FASTER = r"((speak|talk|a bit|a little) )?faster|speed up"
    LOUDER = r"((speak|talk|a bit|a little) )?louder|speak up"
    QUIETER = r"((speak|talk|a bit|a little) )?(quieter|softer)"
    SCRATCH = r"scratch (that|it)"
    MUTE = (
        r"mute( (yourself|(the|my) (mic|microphone)))?|go (back )?to sleep"
        r"|(stop|quit|pause) listening( (for )?now)?"
    )
    UNMUTE = r"un ?mute( yourself)?|wake up|(start|resume) listening( again)?"
    DOING = r"what( are|'re) you (doing|working on)( (now|right now))?"
    HELP = r"what (can|do|should) i say( (now|here))?"
    MISSED = r"what did(n't)? you (miss|leave out)|what have you (missed|left out)"
    SEND = r"send (that|it)( anyway| after all)?"
    MINUTE = r"(give me|gimme|just|wait) (a|one) (minute|moment|second|sec)|one (minute|moment)|let me think"


_PATTERNS = {
    control: re.compile(rf"((ok|okay|please|can you|could you) )*({control.value})( please)?")
    for control in Control
}


def find(text: str, name: str | None) -> Control | None:
    said = phrases.bare(text, name)
    return next((control for control, pattern in _PATTERNS.items() if pattern.fullmatch(said)), None)
