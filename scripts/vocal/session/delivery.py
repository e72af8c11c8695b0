"""How the voice sounds, as the user has asked for it aloud. It lasts for the session."""

from vocal.providers import registry
from vocal.settings import Settings
from vocal.turn.controls import Control

_USUAL_WPM = 175
_WPM_STEP, _WPM_RANGE = 25, (80, 360)
_GAIN_STEP, _GAIN_RANGE = 1.6, (1.6**-4, 1.6**2)


class Delivery:
    def __init__(self) -> None:
        self.gain = 1.0
        self._more_wpm = 0

    def _rate_wpm(self, settings: Settings) -> int | None:
        """None for a voice that has one speed."""
        setting = registry.provider("tts", settings).options.get("rate")
        return (getattr(settings, setting) or _USUAL_WPM) + self._more_wpm if setting else None

    def applied_to(self, settings: Settings) -> Settings:
        if not self._more_wpm or (rate := self._rate_wpm(settings)) is None:
            return settings
        return registry.with_options("tts", settings, rate=min(max(rate, _WPM_RANGE[0]), _WPM_RANGE[1]))

    def change(self, control: Control, settings: Settings) -> str:
        """Gives the words that confirm it."""
        if control in (Control.LOUDER, Control.QUIETER):
            gain = self.gain * _GAIN_STEP ** (1 if control is Control.LOUDER else -1)
            if not _GAIN_RANGE[0] - 0.01 < gain < _GAIN_RANGE[1] + 0.01:
                return "That is my limit. Use the system's volume."
            self.gain = gain
        else:
            step = _WPM_STEP if control is Control.FASTER else -_WPM_STEP
            if (rate := self._rate_wpm(settings)) is None:
                return "This voice has only one speed."
            if not _WPM_RANGE[0] <= rate + step <= _WPM_RANGE[1]:
                return "That is my limit."
            self._more_wpm += step
        return "Like this."
