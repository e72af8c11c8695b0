"""How much evidence each judgement needs. `vocal bench who` fits these on recordings.

What is risky needs more: a wrong "stop" costs a moment, and a wrong "yes" may cost a database.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    # A phrase's log probability, less that of the free transcript.
    consent: float = -2.4
    refusal: float = -2.5
    stop: float = 0.25
    name: float = -0.5
    control: float = 1.5
    following: float = -2.5
    unmute: float = 0.0

    word: float = 0.2
    """The recogniser's confidence. A lone word under it is what it made of a noise."""
    opening: float = 0.5
    """A few opening words under this do not show whom the speech is for. They are heard again with more."""
    call: float = 0.7
    """From here on an opening name, "no" or "stop" stands, though a later transcript lacks it."""

    # A voice's distance from the user's, where their own utterances lie at about 1.
    user: float = 1.4
    """Up to here it is the user's, and may approve in company."""
    unlike: float = 1.6
    """From here on a lone yes is no longer enough. A few of the user's own sentences lie beyond `user`."""
    other: float = 1.85
    """From here on it is someone else's."""
    rivalled: float = 1.1
    rival_lead: float = 0.3
    """And from `rivalled` on, if it is nearer by this much to another voice that has been heard."""
    clear_lead: float = 0.6
    """The same for a few words, and for speech that calls the agent by name."""
    intruder: float = 2.3
    """From here on a phrase is cut out of an utterance of the user's."""

    # Seconds of speech.
    matched_s: float = 0.9
    """Less says nothing of who spoke."""
    approves_s: float = 1.3
    """In company."""


THRESHOLDS = Thresholds()
