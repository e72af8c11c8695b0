"""`vocal bench turn`: vocal beside a fixed-silence baseline, on the same clips in one run."""

from collections.abc import Callable

from vocal_bench.turn import approvals, endings, lost_words, playback, recognition, resources, rooms, session
from vocal_bench.turn.run import Run

PARTS: dict[str, Callable[[Run], None]] = {
    "accuracy": recognition.accuracy,
    "lost-words": lost_words.lost_words,
    "noise": recognition.noise,
    "paces": endings.paces,
    "commands": endings.commands,
    "talk": session.talk,
    "talk-busy": session.busy_talk,
    "session": session.waits,
    "session-idle": session.idle,
    "hooks": session.hooks,
    "stops": session.stops,
    "approvals": approvals.approvals,
    "cut-offs": endings.cut_offs,
    "words": endings.words,
    "kitchen": endings.kitchen,
    "dictation": endings.dictation,
    "launch": playback.launch,
    "interruption": playback.interruption,
    "echo": playback.echo,
    "stalls": playback.stalls,
    "session-interruption": playback.interruption_in_session,
    "own-voice": rooms.own_voice,
    "talking-over": rooms.talking_over,
    "background": rooms.background,
    "overheard": rooms.overheard,
    "quiet-user": rooms.quiet_user,
    "idle": resources.idle,
    "service": resources.service,
    "long-file": resources.long_file,
}
