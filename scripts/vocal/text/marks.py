"""Ticks, crosses and other marks, in words where they carry meaning. Decoration is left to be dropped."""

import re

from vocal.text.commands import FINAL
from vocal.text.tables import table

CHECK = re.compile(r"\b(?:tests?|lint\w*|checks?|builds?|ci|suites?|types?|status|results?)\b", re.IGNORECASE)
_TICKS = "✅✔✓☑"
_MARK = re.compile(f"([{_TICKS}❌❎✗✘✖])\ufe0f?")
_SENTENCE_END = re.compile(r"((?<=[.!?])\s)")
_CODE = re.compile(f"{FINAL}[^{FINAL}]*{FINAL}|`[^`]*`")
_SAYS_SUCCESS = re.compile(
    r"\b(?:\w{2,}[^e\W]ed|pass\w*|done|ok|okay|good|green|ready|works?|complete|success\w*|thanks|set|yes)\b",
    re.IGNORECASE,
)
_SAYS_FAILURE = re.compile(r"\b(?:fail\w*|broken?|not|no|never|wrong|bad|missing)\b|n['’]t\b", re.IGNORECASE)
_LABEL_WORDS = 3


def in_cell(cell: str, of_checks: bool) -> str:
    if not (mark := _MARK.fullmatch(cell)):
        return cell
    success, failure = ("passed", "failed") if of_checks else ("yes", "no")
    return success if mark[1] in _TICKS else failure


def in_words(text: str) -> str:
    if not text.isascii():
        for mark, words in table("speech-notation")["marks"].items():
            # "⚠️ Warning" needs the word only once.
            text = re.sub(
                rf"{mark}\ufe0f?(?:\s*{words.strip(':')}\b:?)?", f" {words} ", text, flags=re.IGNORECASE
            )
    return "".join(map(_sentence, _SENTENCE_END.split(text))) if _MARK.search(text) else text


def _sentence(sentence: str) -> str:
    pieces = _MARK.split(sentence)
    texts, marks = pieces[::2], pieces[1::2]
    if not marks:
        return sentence
    has_words = [any(map(str.isalnum, text)) for text in texts]
    # "✅ Tests ❌ Lint" puts each mark before its label, and "Tests ✅ Lint ❌" after it.
    leads = has_words[-1] and (not has_words[0] or texts[0].rstrip().endswith(":"))
    said = [texts[0]]
    for at, mark in enumerate(marks):
        clauses = re.split(r"[,;]", _CODE.sub("code", texts[at + leads]))
        word = _result(mark, clauses[0] if leads else clauses[-1])
        after = texts[at + 1]
        if leads:
            pause = "," if at and texts[at].rstrip()[-1:] not in ",;" else ""
            said[-1] = said[-1].rstrip() + pause
            said.append(f" {word}: {after}" if word else f" {after}")
        else:
            pause = "," if at + 1 < len(marks) and after.lstrip()[:1] not in ",;" else ""
            said.append(f" {word}{pause}{' ' * after[:1].isalnum()}{after}")
    return "".join(said)


def _result(mark: str, label: str) -> str:
    if mark not in _TICKS:
        return "" if _SAYS_FAILURE.search(label) else "failed"
    is_label = 0 < len(re.findall(r"\w+", label)) <= _LABEL_WORDS or CHECK.search(label)
    return "passed" if is_label and not _SAYS_SUCCESS.search(label) else ""
