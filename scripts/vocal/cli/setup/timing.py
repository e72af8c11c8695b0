"""How fast recognition is on this machine, and the most accurate model that would keep up."""

import re

from vocal.settings import Settings

_COSTS = {"tiny": 0.55, "base": 1.0, "small": 2.6}
"""Time beside base, from the least accurate to the most. Only the model in use is timed, as the others
would have to be downloaded."""


def advice(model_id: str, took_s: float, wait_s: float, language: str) -> str:
    """Recognition runs during the pause that ends a turn, so a model fits if it takes no longer."""
    timed = f"{model_id} takes {took_s:.2f} s for a sentence, and the shortest wait is {wait_s:.2f} s"
    if not (stock := re.fullmatch(r"openai/whisper-(tiny|base|small)(\.en)?", model_id)):
        return timed
    estimates_s = {size: took_s * cost / _COSTS[stock[1]] for size, cost in _COSTS.items()}
    fitting = [size for size, estimate_s in estimates_s.items() if estimate_s <= wait_s]
    if not fitting:
        return f"{timed}. No model fits it, so each turn waits for recognition"
    if fitting[-1] == stock[1]:
        return f"{timed}. It is the most accurate model that fits"
    name = f"openai/whisper-{fitting[-1]}{'.en' if language == 'en' else ''}"
    return (
        f"{timed}. The most accurate model that fits is {name}, at an estimated "
        f"{estimates_s[fitting[-1]]:.2f} s: set localSttModel to it"
    )


def recognition(settings: Settings) -> str:
    from vocal.providers import registry
    from vocal.providers.whisper.base import Whisper
    from vocal.turn.pace import PACES

    engine = registry.transcriber(settings)
    if not isinstance(engine, Whisper):
        return "not timed, as it does not run on this machine"
    took_s = min(engine.time_sentence_s() for _ in range(3))
    wait_s = settings.trailing_silence_s or PACES[settings.pace].hands_over_s
    return advice(engine.model_id, took_s, wait_s, settings.language)
