import pytest

from vocal.console import advice


@pytest.mark.parametrize(
    ("margins_s", "pause_s", "pace", "reason"),
    [
        ([0.4, 1, 2], 0.5, "quick", "quickest"),
        ([0.1, 1, 2], 0.5, "normal", "only just"),
        ([0, 0, 0], 6, "patient", "end word"),
        ([None, None, None], 0, "normal", "never paused"),
    ],
)
def test_the_recommendation(margins_s, pause_s, pace, reason):
    lanes = [
        advice.Lane(name, text="Words.", cut_off=margin_s == 0, margin_s=margin_s)
        for name, margin_s in zip(("quick", "normal", "patient"), margins_s, strict=True)
    ]
    chosen, why = advice.recommend(lanes, pause_s)
    assert chosen == pace and reason in why
