"""The few settings that the core goes by."""

from dataclasses import dataclass

from vocal.settings import Settings


@dataclass(frozen=True)
class Rules:
    pace: str = "normal"
    language: str = "en"
    end_word: str | None = None
    fixed_wait_s: float | None = None
    max_wait_s: float | None = None
    """Time to begin speaking. None is for ever."""
    max_duration_s: float = 300.0
    barge_in: bool = True
    cues: bool = False
    billed: bool = False
    """Each transcription costs money or is final, so none is made in the gaps inside a phrase."""
    agent_name: str | None = None
    """Set where the microphone stays open between turns. Words then go out early, as more can follow."""
    required_name: str | None = None
    """Set where even an answer must begin with this name. The loop then needs a screener."""
    is_careful: bool = False
    """Nothing can hold the agent back once it has the words, so they wait until the user is surely done."""
    asks_permission: bool = False
    is_reading: bool = False
    """A step of what is on screen is being heard, so a word such as "next" is expected."""
    rate_wpm: int | None = None
    """Of the voice. None for one that has one speed."""
    ticks: bool = False
    """A faint sound tells that the agent is working."""
    cues_opening: bool = True
    """Of the cues, the one that says that it listens."""
    queue_wait_s: float = 120.0
    idle_s: float = 14_400.0
    pronunciations: tuple[tuple[str, str], ...] = ()

    @property
    def name(self) -> str:
        return self.agent_name or self.required_name or ""

    @classmethod
    def of(
        cls,
        settings: Settings,
        *,
        billed: bool = False,
        stays_open: bool = False,
        screens: bool = False,
        rate_wpm: int | None = None,
    ) -> "Rules":
        return cls(
            settings.pace,
            settings.language,
            settings.end_word,
            settings.trailing_silence_s,
            settings.max_wait_s,
            settings.max_duration_s,
            settings.barge_in,
            settings.cues,
            billed,
            settings.agent_name if stays_open else None,
            settings.agent_name if settings.shared_office and (stays_open or screens) else None,
            rate_wpm=rate_wpm,
            ticks=settings.working_sound and settings.cues,
            queue_wait_s=settings.queue_wait_s,
            idle_s=settings.session_idle_s,
            pronunciations=tuple(settings.pronunciations.items()),
        )
