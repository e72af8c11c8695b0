import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocal.web.markdown import tree


def test_blocks_and_marks_become_nodes():
    assert tree("## Done\n3. **a** `b_c`\n\n```py\nx = 1\n```") == [
        ["h2", {}, "Done"],
        ["ol", {"start": 3}, ["li", {}, ["span", {}, ["strong", {}, "a"], " ", ["code", {}, "b_c"]]]],
        ["pre", {}, "x = 1"],
    ]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<b>now</b>", ["<b>now</b>"]),
        ("![a chart](https://example.com/c.png)", ["a chart"]),
        ("[the file](src/app.py)", [["span", {}, "the file"]]),
        ("[run](javascript:alert(1))", ["[run](javascript:alert(1))"]),
        ("[PR](https://example.com/1)", [["a", {"href": "https://example.com/1"}, "PR"]]),
    ],
)
def test_nothing_but_a_web_link_leads_out_of_the_page(written, shown):
    assert tree(written) == [["p", {}, *shown]]


@given(st.sampled_from([">", "> - ", "*", "**a ", "[", "![", "1. "]), st.integers(0, 3000))
def test_no_depth_loses_the_words(mark, depth):
    assert "kernel" in json.dumps(tree(mark * depth + "kernel" + mark[::-1] * depth))


@pytest.mark.parametrize(
    "written",
    ["See __init__.py now", "Call __repr__", "_private and other_", "2*3*4", "Match src/**/*.py", "**/*.md"],
)
def test_marks_that_belong_to_a_name_or_a_formula_stay(written):
    assert tree(written)[0][:2] == ["p", {}] and "".join(tree(written)[0][2:]) == written


def test_emphasis_may_follow_a_bracket_and_hold_a_name():
    assert tree("(***__x__***)") == [
        ["p", {}, "(", ["em", {}, ["strong", {}, "__", "x", "__"]], ")"],
    ]
