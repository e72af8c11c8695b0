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
