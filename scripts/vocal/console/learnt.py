"""The words that were taught by voice."""

from vocal.console.draft import Call
from vocal.vocabulary import learnt


def listed(call: Call) -> dict[str, dict[str, list[str]]]:
    return {"projects": learnt.by_project()}


def forget(call: Call) -> dict[str, dict[str, list[str]]]:
    learnt.remove(call.text("project", 4096), [call.text("term")])
    return listed(call)
