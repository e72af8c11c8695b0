"""`vocal unit list`, `validate` and `schema`."""

import argparse
import json

from vocal.cli import runner
from vocal.cli.tutor import printing
from vocal.errors import VocalError
from vocal.tutor import rubrics, units
from vocal.tutor.activities import Productive


def _list(args: argparse.Namespace) -> int:
    for name, path in units.shipped().items():
        unit = units.load(path)
        printing.show(f"{name:<12}{unit.level}  {unit.title} ({len(unit.activities)} activities)")
    return 0


def _check(name: str, args: argparse.Namespace) -> None:
    unit = units.load(path := units.find(name))
    for activity in unit.activities:
        if isinstance(activity, Productive):
            try:
                rubrics.load(activity.rubric, rubrics.folders(args.rubrics, path))
            except VocalError as error:
                raise VocalError(
                    f"{path}: activity {activity.id}: rubric: {error.message}", error.fix
                ) from error
    printing.show(f"OK: {name}: {unit.title}, {unit.level}, {len(unit.activities)} activities")


def _validate(args: argparse.Namespace) -> int:
    code = 0
    for name in args.units:
        try:
            _check(name, args)
        except VocalError as error:
            code = runner.report(error)
    return code


def _schema(args: argparse.Namespace) -> int:
    print(json.dumps(units.schema(), indent=2))
    return 0


ACTIONS = {"list": _list, "validate": _validate, "schema": _schema}
