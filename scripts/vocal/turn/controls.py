"""What the user can ask of the session itself. Each counts only as a whole utterance."""

import re
from enum import Enum

from vocal.text.fillers import HESITATIONS
from vocal.turn import phrases

_KIND = r"(?P<kind>diff|code|command|table|list|plan)"
_STEP = r"( (one|hunk|change|line|statement|row|item|part))?"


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
    READ = rf"read( me| out)? (it|that|this|them|(the|that) {_KIND})( out| to me)?"
    NEXT = rf"(the )?next{_STEP}"
    BACK = rf"(go )?back|(the )?previous{_STEP}"
    SKIP = r"skip( (it|that|this))?( (one|file))?|next file"
    READ_ON = r"read on|(keep|continue|resume) reading"
    ENOUGH = r"(stop|done) reading|that's enough"


MOVES = (Control.READ, Control.NEXT, Control.BACK, Control.SKIP, Control.READ_ON, Control.ENOUGH)
"""They count only where there is something to read, and are ordinary words otherwise."""
_UM = "|".join(sorted(HESITATIONS))
_PATTERNS = {
    control: re.compile(rf"((ok|okay|please|can you|could you|{_UM}) )*({control.value})( please)?")
    for control in Control
}


def find(text: str, name: str | None) -> Control | None:
    said = phrases.bare(text, name)
    return next((control for control, pattern in _PATTERNS.items() if pattern.fullmatch(said)), None)


def kind_to_read(text: str, name: str | None) -> str:
    """ "table" for "read me the table", and nothing for "read it"."""
    found = _PATTERNS[Control.READ].fullmatch(phrases.bare(text, name))
    return (found and found["kind"]) or ""
