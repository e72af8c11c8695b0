"""Schemas that every server accepts, and the JSON in what a model answers."""

import json
import re
from typing import Any

from pydantic import TypeAdapter

_KEPT = ("type", "description", "enum", "minItems", "maxItems")
_THOUGHTS = re.compile(r"\s*<(think|thinking)>.*?</\1>", re.DOTALL)
_MOST_STARTS = 20


def portable(kind: Any) -> dict[str, Any]:
    """The schema of a type in the subset that strict modes share: no references, and no optional fields.

    What it leaves out, such as lengths and patterns, is still checked when the answer is read.
    """
    whole = TypeAdapter(kind).json_schema()

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return plain(whole["$defs"][node["$ref"].rpartition("/")[2]])
        result = {key: node[key] for key in _KEPT if key in node}
        if "const" in node:
            result["enum"] = [node["const"]]
        if "items" in node:
            result["items"] = plain(node["items"])
        if "properties" in node:
            result |= object_of({name: plain(one) for name, one in node["properties"].items()})
        choices = [plain(one) for one in node.get("anyOf", []) if one.get("type") != "null"]
        return result | ({"anyOf": choices} if len(choices) > 1 else choices[0] if choices else {})

    return plain(whole)


def object_of(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def json_in(text: str) -> Any:
    """The first JSON object, past any reasoning, code fence or introduction. Raises ValueError."""
    begin = thoughts.end() if (thoughts := _THOUGHTS.match(text)) else 0
    for _ in range(_MOST_STARTS):
        if (start := text.find("{", begin)) < 0:
            break
        try:
            return json.JSONDecoder(strict=False).raw_decode(text, start)[0]
        except json.JSONDecodeError as error:
            # An object inside a broken one is only a part of the answer, so the search goes on past both.
            begin = max(error.pos, start + 1)
        except RecursionError:
            break
    raise ValueError("it holds no complete JSON object")
