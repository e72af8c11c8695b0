"""Measure turn-taking, recognition and synthesis on this machine."""

import argparse
import importlib
import json
import logging
import os
import sys
from pathlib import Path
from typing import Any

from vocal import files
from vocal.cli import runner
from vocal.errors import UsageError, VocalError
from vocal_bench import report, tables
from vocal_bench.evidence import Document, Evidence

BENCHMARKS = {
    "day": "a working day with no keyboard: keys needed, words lost, orders not given",
    "turn": "live waits and interruptions, beside a fixed-silence baseline",
    "stt": "accuracy and speed of recognition",
    "tts": "speed and quality of synthesis",
    "voices": "Kokoro's first sound, beside the stock model",
    "end-to-end": "a recording through recognition, a language model and synthesis",
    "generate": "audio files by mode, variant and length",
    "vocabulary": "recognition of a repository's names",
    "review": "whether a change to code can be heard, and how long a hunk takes",
    "who": "the user's voice among others, and a yes, a no, a stop and the name",
    "chat": "the voice loop and the service's clients",
    "soak": "live turns while things are killed, stalled and interrupted",
}
"""Each is a module beside this one, with `add_arguments(parser)` and `measure(args, evidence)`."""
_NOT_OPTIONS = {
    "run",
    "measure",
    "command",
    "benchmark",
    "quiet",
    "verbose",
    "evidence_out",
    "report",
    "json",
}
_SHOWN_FAILURES = 10
log = logging.getLogger(__name__)


class _BenchmarkParser(runner.Parser):
    """Imports its benchmark only once it is the chosen one."""

    def parse_known_args(self, *args: Any, **kwargs: Any) -> Any:
        if not self.get_default("measure"):
            module = importlib.import_module(
                f"vocal_bench.cli.{self.get_default('benchmark').replace('-', '_')}"
            )
            self.description = module.__doc__
            self.set_defaults(measure=module.measure)
            module.add_arguments(self)
            out = self.add_argument_group("results")
            out.add_argument(
                "--evidence-out", type=Path, metavar="FILE", help="write the evidence to a new file"
            )
            out.add_argument("--report", type=Path, metavar="FILE", help="write an HTML page with plots")
            out.add_argument("--json", action="store_true", help="print the evidence in place of the tables")
        return super().parse_known_args(*args, **kwargs)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choices = parser.add_subparsers(metavar="BENCHMARK", required=True, parser_class=_BenchmarkParser)
    for name, summary in BENCHMARKS.items():
        choices.add_parser(name, help=summary).set_defaults(benchmark=name)


def _exists(path: Path) -> VocalError:
    return VocalError(f"{path} already exists, and evidence is never overwritten.", "Choose a new name.")


def _check_destinations(args: argparse.Namespace) -> None:
    """Refuse now what would otherwise fail after the whole run."""
    if args.evidence_out and os.path.lexists(args.evidence_out):
        raise _exists(args.evidence_out)
    if args.report and args.report.suffix.lower() not in (".html", ".htm"):
        raise UsageError("The report is an HTML page.", "Give --report a name that ends in .html.")
    targets = [path.resolve() for path in (args.evidence_out, args.report) if path]
    if len(set(targets)) < len(targets):
        raise UsageError("--evidence-out and --report name the same file.", "Give each its own name.")
    for target in targets:
        folder = next(parent for parent in target.parents if parent.exists())
        if target.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise VocalError(f"Can't write {target}.", "Name a file in a folder that you can write to.")


def _write_new(path: Path, document: Document) -> None:
    with files.staged(path) as staging:
        staging.write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        try:
            # Unlike a rename, a link fails where another run has taken the name meanwhile.
            path.hardlink_to(staging)
        except FileExistsError:
            raise _exists(path) from None


def _publish(args: argparse.Namespace, document: Document) -> None:
    try:
        if args.evidence_out:
            _write_new(args.evidence_out, document)
            log.info("Evidence: %s", args.evidence_out.absolute())
    finally:
        if args.json:
            print(json.dumps(document, ensure_ascii=False))
        elif shown := [table for table in document["tables"] if table["rows"]]:
            print("\n\n".join(f"{table['title']}\n{tables.plain(table['rows'])}" for table in shown))
        sys.stdout.flush()
    if args.report:
        files.write_text(args.report, report.page(document))
        log.info("Report: %s", args.report.absolute())


def _describe(failure: Document) -> str:
    where = ", ".join(filter(None, [failure["candidate"], failure["case"]]))
    return f"[{where}] {failure['error']}" if where else str(failure["error"])


def _incomplete(document: Document) -> VocalError:
    failures = document["failures"]
    if not failures:
        return VocalError("The run is incomplete: nothing was measured.", "Check the options.")
    first, *others = failures
    for failure in others[:_SHOWN_FAILURES]:
        log.warning("Also failed: %s", _describe(failure))
    error = VocalError(
        f"The run is incomplete, with {len(failures)} failure{'s' if others else ''}: {_describe(first)}",
        first["fix"] or "Run it again with --evidence-out, which lists every case and failure.",
    )
    error.exit_code = first["exit_code"]
    return error


def run(args: argparse.Namespace) -> None:
    _check_destinations(args)
    evidence = Evidence(args.benchmark, {k: v for k, v in vars(args).items() if k not in _NOT_OPTIONS})
    try:
        args.measure(args, evidence)
    except (Exception, KeyboardInterrupt) as error:
        # A mistake in the options must not use up the evidence file's name.
        if evidence.candidates or evidence.cases or evidence.failures:
            evidence.fail(None, None, error)
            _publish(args, evidence.document())
        raise
    document = evidence.document()
    _publish(args, document)
    if not document["complete"]:
        raise _incomplete(document)
