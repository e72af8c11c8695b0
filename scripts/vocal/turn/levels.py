"""How loud speech is beside the user's own at this microphone: a score for who spoke, and a gate for frames.

Whoever talks to the agent is near it, and the television and the next desk are not. Faintness alone proves
nothing, since the user may be keeping their voice down. It counts against speech that comes beside the
user's own, or while other faint voices have been about.
"""

from bisect import insort
from collections import deque
from dataclasses import dataclass
from statistics import median, median_high

from vocal.audio.samples import count
from vocal.audio.vad import FRAME, SPEECH_OFF

_MEMORY = count(60)
_COMPANY_AFTER = count(1.2)
"""This much faint speech within the memory means that others are about."""
_CONVERSATION_AFTER = count(8)
_LEARNT_AFTER = count(0.8)
_SYLLABLE, _WORD = 3, 10
"""In frames: the loud part of a syllable, and a short word."""
_ANOTHER_DB = 8.0
"""The least difference in level that is taken for another person."""
_ALONE_DB = 11.0
"""The same where nobody else has been heard."""
_LEANING_DB = 17.0
_DICTATES_AFTER = count(6)
"""So far into an utterance, a voice that much fainter is still the same speaker, leaning back."""
_SOFT_DB = 10.0
"""Nearly every word has a frame that is less than this under the speaker's stressed syllables."""
_RETURN_DB = 4.0
"""The bar rises by this after a long soft stretch, so one peak of other talk is not the user's return."""
_KEPT_ALONE, _HEARD_ALONE, _HEARD_IN_COMPANY = 12, 32, 9
"""Frames of soft speech after a loud one. People trail off for up to 12, and seldom murmur for 32."""


@dataclass(frozen=True)
class _Stretch:
    ended: int
    voiced: int
    level_db: float


def _level_db(ordered: list[float]) -> float:
    """That of the stressed syllables. A cough or a slam is too short to set it."""
    stressed = ordered[len(ordered) * 9 // 10]
    return min(stressed, ordered[-_WORD] + 3) if len(ordered) >= 2 * _WORD else stressed


class Levels:
    def __init__(self) -> None:
        self._users: deque[float] = deque(maxlen=3)
        self._others: deque[_Stretch] = deque()
        self._frames: list[tuple[int, float]] = []
        """The end and the level of each voiced frame of the present speech."""
        self._latest: deque[tuple[int, float]] = deque(maxlen=2)
        self._position = 0
        self.begin(0)

    def forget(self) -> None:
        """There is another microphone."""
        self._users.clear()
        self._others.clear()

    def begin(self, at: int) -> None:
        """The present speech starts here. What came before it is dropped."""
        self._frames = [frame for frame in self._frames if frame[0] > at]
        self._ordered = sorted(level_db for _, level_db in self._frames)
        self._began = self._position
        self._soft: list[float] = []
        self.soft_from = self.faded_at = self._position
        """Where the present soft speech began, and where it would have been cut off in company."""
        self._trails, self._leaned_db = True, 0.0
        self.withholds = False
        """The latest frame may be someone else's. It is only worth transcribing if the user goes on."""
        self.leaves_out = False
        """It is someone else's."""

    @property
    def usual_db(self) -> float | None:
        """A lowered voice is learnt at once, and a raised one when it is heard again."""
        return min(median_high(self._users), self._users[-1]) if self._users else None

    def _company_db(self, user_db: float) -> float | None:
        """The level of the fainter voices that have been about, if any have."""
        # What was left out of the present speech may have been the user's, so it proves nothing yet.
        before = (other for other in self._others if other.ended <= self._began)
        faint = [other for other in before if other.level_db <= user_db - _ANOTHER_DB]
        is_enough = sum(other.voiced for other in faint) >= _COMPANY_AFTER
        return median(other.level_db for other in faint) if is_enough else None

    def _bar_db(self, user_db: float) -> float:
        """What a frame must reach to be the user's: over the peaks of the others, and under their own."""
        company_db = self._company_db(user_db)
        return min(max(user_db - _SOFT_DB, -200 if company_db is None else company_db + 7), user_db - 6)

    @property
    def has_company(self) -> bool:
        return self.usual_db is not None and self._company_db(self.usual_db) is not None

    @property
    def is_faint(self) -> bool:
        """Whether the present speech is well under the user's usual level."""
        if self.usual_db is None or not self._ordered:
            return False
        return _level_db(self._ordered) < self.usual_db - (_ANOTHER_DB if self.has_company else _ALONE_DB)

    @property
    def is_conversation(self) -> bool:
        """Whether talk as loud as the present speech has been going on, with none of it for the agent."""
        least_db = _level_db(self._ordered) - _ANOTHER_DB if self._ordered else 0
        return sum(one.voiced for one in self._others if one.level_db > least_db) >= _CONVERSATION_AFTER

    def _onset(self, bar_db: float, frames: int, within: int) -> int | None:
        recent = self._frames[-within:]
        loud = [at for at, level_db in recent if level_db >= bar_db and at > self._position - within * FRAME]
        return loud[0] - FRAME if len(loud) >= frames else None

    def user_onset(self, since: int | None = None) -> int | None:
        """Where a syllable at the user's level has begun, just now or `since` that position."""
        within = _WORD if since is None else max(_WORD, (self._position - since) // FRAME)
        return self._onset(-200 if self.usual_db is None else self._bar_db(self.usual_db), _SYLLABLE, within)

    def takeover(self, *, surely: bool) -> int | None:
        """Where a much louder voice has just come in over the one that began the present speech."""
        frames, within, before = (_WORD, 3 * _WORD, _WORD) if surely else (_SYLLABLE, _WORD, _WORD)
        older = [level_db for at, level_db in self._frames[-200:] if at <= self._position - within * FRAME]
        if len(older) < before:
            return None
        older_db = sorted(older)[len(older) * 9 // 10]  # One short word, such as the name, sets it too.
        if self.usual_db is not None and older_db > self.usual_db - _ANOTHER_DB:
            return None
        return self._onset(older_db + _ANOTHER_DB + surely, frames, within)

    def tick(self, position: int, level_db: float) -> None:
        self._position = position
        self._latest.append((position, level_db))
        while self._others and self._others[0].ended < position - _MEMORY:
            self._others.popleft()

    def note_onset(self) -> None:
        """The frame before the latest has turned out to be speech. A word's first is often its loudest."""
        self._frames.append(self._latest[0])
        insort(self._ordered, self._latest[0][1])

    def note(self, level_db: float) -> None:
        """The latest frame was speech."""
        self._frames.append((self._position, level_db))
        insort(self._ordered, level_db)

    def admits(self, probability: float, level_db: float, began: int) -> bool:
        """Whether the next frame can belong to an utterance of the user's, which `began` there."""
        if len(self._ordered) < _WORD:
            return True
        own_db = _level_db(self._ordered)
        user_db = own_db if self.usual_db is None or self.is_faint else min(own_db, self.usual_db)
        user_db = min(user_db, self._leaned_db)
        if probability < SPEECH_OFF:
            self.withholds = self.withholds and (self.leaves_out or not self._trails)
            self._trails = not self._soft
        elif level_db >= self._bar_db(user_db) + _RETURN_DB * (len(self._soft) > _KEPT_ALONE):
            self._take_for_user()
        else:
            self.soft_from = self.soft_from if self._soft else self._position
            self.faded_at = self._position if len(self._soft) == _HEARD_IN_COMPANY else self.faded_at
            self._soft.append(level_db)
            is_alone = self._company_db(user_db) is None
            # A lively speaker can stay under their loudest words for seconds, and in dictation leans back.
            soft_db, is_dictating = _level_db(sorted(self._soft)), self._position - began >= _DICTATES_AFTER
            is_near = is_alone and soft_db > user_db - (_LEANING_DB if is_dictating else _ALONE_DB)
            if is_near and len(self._soft) > _HEARD_ALONE:
                self._leaned_db = soft_db if is_dictating else self._leaned_db
                self._take_for_user()
                return True
            self.leaves_out = len(self._soft) > (_HEARD_ALONE if is_alone else _HEARD_IN_COMPANY)
            is_kept = len(self._soft) <= _KEPT_ALONE or (is_near and is_dictating)
            self.withholds = self.leaves_out or not is_kept
            if len(self._soft) % (_HEARD_ALONE + 1) == 0:
                heard = sorted(self._soft[-_HEARD_ALONE:])
                self._others.append(_Stretch(self._position, _COMPANY_AFTER, _level_db(heard)))
        return not self.leaves_out

    def _take_for_user(self) -> None:
        self._soft, self._trails, self.withholds, self.leaves_out = [], True, False, False

    def accept(self, *, is_named: bool) -> None:
        """The present speech was the user's. A faint "yes" could be anyone's, so it teaches nothing."""
        if self._ordered and (is_named or not self.is_faint or len(self._ordered) * FRAME >= _LEARNT_AFTER):
            self._users.append(_level_db(self._ordered))

    def reject(self, until: int) -> None:
        """The present speech, up to there, was not for the agent."""
        if levels := sorted(level_db for at, level_db in self._frames if at <= until):
            self._others.append(_Stretch(self._position, len(levels) * FRAME, _level_db(levels)))
