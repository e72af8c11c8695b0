import pytest

from vocal.console import advice


@pytest.mark.parametrize(
    ("margins_s", "pause_s", "pace", "reason"),
    [
        ([0.4, 1, 2], 0.5, "quick", "quickest"),
        ([0.1, 1, 2], 0.5, "normal", "only just"),
        (
            [0, 0, 0.03],
            1.97,
            None,
            "only 0.03 s to spare, so it would cut you off on another day. A fixed wait of 3 s",
        ),
        ([0, 0.1, 0.5], 1.5, "patient", "Normal did too, but only just."),
        ([0, 0, 0], 6, None, "A fixed wait of 7 s would hear you out, and so would an end word."),
        ([0, 0, 0], 40, None, "Set an end word"),
        ([None, None, None], 0, "normal", "never paused"),
    ],
)
def test_the_recommendation(margins_s, pause_s, pace, reason):
    lanes = [
        advice.Lane(name, reason="pause", text="Words.", cut_off=margin_s == 0, margin_s=margin_s)
        for name, margin_s in zip(("quick", "normal", "patient"), margins_s, strict=True)
    ]
    chosen, why = advice.recommend(lanes, pause_s)
    assert chosen == pace and reason in why


@pytest.mark.parametrize(
    ("paces_cut", "own_cuts", "pace", "reason"),
    [
        (True, False, None, "hears you out. Keep what you have."),
        (True, True, None, "cuts you off. A fixed wait of 7 s"),
        (False, True, "quick", "Your fixed wait cuts you off."),
    ],
)
def test_the_users_own_wait_is_judged_too(paces_cut, own_cuts, pace, reason):
    lanes = [
        advice.Lane(name, reason="pause", text="Words.", cut_off=paces_cut)
        for name in ("quick", "normal", "patient")
    ]
    own = advice.Lane("fixed wait", reason="pause", text="Words.", cut_off=own_cuts)
    chosen, why = advice.recommend(lanes, 6, [own])
    assert chosen == pace and reason in why


def test_a_fixed_wait_that_only_just_suffices_is_not_kept():
    lanes = [advice.Lane(name, reason="pause", text="Words.", cut_off=True) for name in ("quick", "patient")]
    own = advice.Lane("fixed wait", reason="pause", text="Words.", margin_s=0.05)
    assert "only just hears you out. A fixed wait of 4 s" in advice.recommend(lanes, 2.95, [own])[1]
