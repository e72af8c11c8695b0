"""What restoring does to real prose about software, given as it would be spoken and recognised."""

import ast
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, Literal

from vocal import progress
from vocal.errors import VocalError
from vocal.providers.kokoro import phonemes
from vocal.settings import Settings
from vocal.text import names
from vocal.vocabulary import gather, index, repository
from vocal_bench import corpus, scores
from vocal_bench.evidence import Evidence

Outcome = Literal["unchanged", "respelt rightly", "respelt wrongly", "reworded"]
_OUTCOMES: tuple[Outcome, ...] = ("unchanged", "respelt rightly", "respelt wrongly", "reworded")
_LABEL = "repository"
_FILE_BYTES = 1_000_000
_TOKEN = r"-{0,2}\w+(?:[-./'’]\w+)*"
_SENTENCE = re.compile(rf"(?=[A-Z]){_TOKEN}(?:[,;:]? {_TOKEN}){{4,40}}[.?]", re.ASCII)
_SIGNS = {".": "dot", "/": "slash", "-": "dash", "_": "underscore"}


def _texts(root: Path) -> Iterator[str]:
    for path in sorted(repository.files(root, tracked=True) + repository.files(root, tracked=False)):
        if path.endswith((".md", ".rst")):
            yield repository.read(root, path, _FILE_BYTES)
        elif path.endswith(".py"):
            with suppress(SyntaxError, ValueError):
                for node in ast.walk(ast.parse(repository.read(root, path, _FILE_BYTES))):
                    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                        yield ast.get_docstring(node) or ""


def sentences(root: Path) -> list[str]:
    """Those of its documents and docstrings that can be read aloud, with the names in them."""
    bare = (re.sub(r":\w+:(?=`)|`+~?|\(\)|\*+|\"", "", text) for text in _texts(root))
    paragraphs = (" ".join(part.split()) for text in bare for part in text.split("\n\n"))
    return sorted(
        {one for part in paragraphs for one in re.split(r"(?<=[.?]) ", part) if _SENTENCE.fullmatch(one)}
    )


def spoken(sentence: str) -> str:
    """ "Pass --dry-run to load_config." gives "Pass dash dash dry run to load config."."""

    def said(found: re.Match[str]) -> str:
        if not (repository.is_compound(found[0]) or re.search(r"^[-_]|[./][A-Za-z]", found[0])):
            return found[0]
        pieces = re.findall(r"^--?|[./]|[^-./]+", found[0])
        words = ([_SIGNS[sign] for sign in one] if one[0] in "-./" else names.parts(one) for one in pieces)
        return " ".join(word.lower() for piece in words for word in piece).replace(
            " s", "'s", "'s" in found[0]
        )

    text = re.sub(_TOKEN, said, sentence)
    return text[:1].upper() + text[1:]


def _read_aloud(text: str, signs: Sequence[str]) -> str:
    words = [part.lower() for part in names.parts(re.sub("['’]", "", text)) if part.lower() not in signs]
    return re.sub(r"\d", lambda digit: f" {names.SMALL_NUMBERS[int(digit[0])]} ", " ".join(words))


def keeps_sounds(heard: str, written: str) -> bool:
    """Judged by espeak-ng, and so not by the rules under test. A sign may stand for its name."""
    signs = [name for sign, name in _SIGNS.items() if sign in written]
    both = [_read_aloud(text, signs) for text in (heard, written)]
    if both[0].replace(" ", "") == both[1].replace(" ", ""):
        return True
    one, other = (re.sub(r"[ˈˌ ]", "", phonemes.of(text, is_british=False)) for text in both)
    return len({re.sub("[aeiouAIOWYæɑɒɔəɛɜɪʊʌᵊᵻ]+", "_", sound) for sound in (one, other)}) == 1


def changes(heard: str, restored: str) -> Iterator[tuple[str, str]]:
    before, after = heard.split(" "), restored.split(" ")
    for kind, start, end, first, stop in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            yield " ".join(before[start:end]), " ".join(after[first:stop])


def outcome(original: str, heard: str, restored: str) -> Outcome:
    """The worst of its changes. A spelling is right only if it is the author's."""
    worst = 0
    for said, written in changes(heard, restored):
        bare = written.rstrip(".,;:?")
        is_right = bare and re.search(rf"(?<!\w){re.escape(bare)}(?!\w)", original)
        worst = max(worst, 3 if not keeps_sounds(said, written) else 1 if is_right else 2)
    return _OUTCOMES[worst]


def _measure(evidence: Evidence, settings: Settings, source: Path, count: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # A copy, since an installed package lies where the repository around it ignores it.
        root = Path(folder).resolve() / "package"
        unwanted = shutil.ignore_patterns(".git", ".venv", "node_modules", "__pycache__", "*.so")
        shutil.copytree(source, root, symlinks=True, ignore=unwanted)
        if not (found := sentences(root)):
            raise VocalError(f"{source} has no prose.", "Give --prose a folder with docstrings or Markdown.")
        drawn = random.Random(seed).sample(found, min(count, len(found)))
        evidence.corpus(f"prose of {source.name}", corpus.text_hash("\n".join(drawn)), len(drawn))
        index.build(root, "")
        words = gather(settings, repo=root)
        with progress.task(f"Restoring the prose of {source.name}", len(drawn)) as update:
            for number, original in enumerate(drawn, 1):
                text = words.restore(heard := spoken(original))
                measures: dict[str, Any] = {
                    "original": original,
                    "text": text,
                    "outcome": outcome(original, heard, text),
                }
                doubts = words.open_doubts(text)
                evidence.record(
                    _LABEL, f"{source.name}-{number}", group=source.name, doubts=doubts, **measures
                )
                update(number)


def run(evidence: Evidence, settings: Settings, sources: Sequence[Path], count: int, seed: int) -> None:
    """Up to `count` sentences of each source, with its own names loaded: those its prose is nearest to."""
    if missing := [source for source in sources if not source.is_dir()]:
        raise VocalError(f"{missing[0]} is not a folder.", "Give --prose a folder of source code.")
    settings = settings.replace(vocabulary=[], repo_vocabulary=True)
    evidence.candidate(_LABEL, settings)
    for source in sources:
        _measure(evidence, settings, source.resolve(), count, seed)
    counted = Counter(evidence.warm(_LABEL, "outcome"))
    counted["with a note of doubt"] = sum(map(bool, evidence.warm(_LABEL, "doubts")))
    total = len(evidence.rows(_LABEL))
    evidence.table(
        "Prose, as text",
        (
            {"outcome": one, "sentences": counted[one], "share (%)": scores.ratio(100 * counted[one], total)}
            for one in (*_OUTCOMES, "with a note of doubt")
        ),
    )
