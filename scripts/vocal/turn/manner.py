"""How the voice sounds, as the user has asked for it aloud. It lasts for the session."""

from vocal.turn.controls import Control

_WPM_STEP, _WPM_RANGE = 25, (80, 360)
_GAIN_STEP, _GAIN_RANGE = 1.6, (1.6**-4, 1.6**2)


class Manner:
    def __init__(self) -> None:
        self.gain = 1.0
        self._more_wpm = 0

    def rate_wpm(self, usual_wpm: int | None) -> int | None:
        """None where the voice's own is right."""
        if not self._more_wpm or usual_wpm is None:
            return None
        return min(max(usual_wpm + self._more_wpm, _WPM_RANGE[0]), _WPM_RANGE[1])

    def change(self, control: Control, usual_wpm: int | None) -> str:
        """Gives the words that confirm it."""
        if control in (Control.LOUDER, Control.QUIETER):
            gain = self.gain * _GAIN_STEP ** (1 if control is Control.LOUDER else -1)
            if not _GAIN_RANGE[0] - 0.01 < gain < _GAIN_RANGE[1] + 0.01:
                return "That is my limit. Use the system's volume."
            self.gain = gain
        else:
            step = _WPM_STEP if control is Control.FASTER else -_WPM_STEP
            if usual_wpm is None:
                return "This voice has only one speed."
            if not _WPM_RANGE[0] <= usual_wpm + self._more_wpm + step <= _WPM_RANGE[1]:
                return "That is my limit."
            self._more_wpm += step
        return "Like this."
