"""A scripted model that also answers in JSON, by the levels that a test lets it honour."""

import json
from collections import deque

from support.llm_server import LlmServer, refusal
from support.loopback import Refused

_IN_PROMPT = "of this schema, and nothing else:\n"


def level_of(body):
    """Which means a request uses. None for one that asks for no JSON."""
    kind = body.get("response_format", {}).get("type")
    if kind == "json_schema" or "output_config" in body:
        return 1
    if "tool_choice" in body:
        return 2
    return 3 if kind == "json_object" else 4 if _IN_PROMPT in system_of(body) else None


def system_of(body):
    return body.get("system") or "".join(
        one["content"] for one in body["messages"] if one["role"] == "system"
    )


def question_of(body):
    return next(one["content"] for one in body["messages"] if one["role"] == "user")


def schema_of(body):
    if tools := body.get("tools"):
        return tools[0].get("input_schema") or tools[0]["function"]["parameters"]
    if "output_config" in body:
        return body["output_config"]["format"]["schema"]
    if level_of(body) == 1:
        return body["response_format"]["json_schema"]["schema"]
    return json.loads(system_of(body).partition(_IN_PROMPT)[2])


def _usual(body):
    """Band 2 on every dimension, quoting the learner's first two words; no corrections; no items."""
    fields = schema_of(body)["properties"]
    if "cat_leg_count" in fields:
        return {"capital_city_name": "Paris", "cat_leg_count": 4}
    if list(fields) in (["items"], ["corrections"]):
        return dict.fromkeys(fields, ())
    record = json.loads(question_of(body))
    said = record["learner"] if "learner" in record else record["dialogue"][1]["learner"]
    return {name: {"evidence": " ".join(said.split()[:2]), "comment": "Go on.", "band": 2} for name in fields}


class JsonModel(LlmServer):
    """It answers HTTP 400 at a level that it `refuses`, and prose at one that it does not honour."""

    def reset(self):
        super().reset()
        self.honours, self.refuses = {1, 2, 3, 4}, set()
        self._answers = deque()

    def answer(self, *answers):
        """Queue answers in JSON: a dict, raw text, a tuple of `say`'s parts, or None for the usual."""
        self._answers.extend(answers)

    def asked(self):
        return [body for body in self.seen("chat") if level_of(body)]

    def levels(self):
        return [level_of(body) for body in self.asked()]

    def calls_tool(self, body):
        return level_of(body) == 2 and 2 in self.honours

    def parts_for(self, body):
        if (level := level_of(body)) is None:
            return super().parts_for(body)
        if level in self.refuses:
            raise Refused(refusal(400, "unknown field"))
        if level not in self.honours:
            return ("Paris, and four.",)
        answer = (self._answers.popleft() if self._answers else None) or _usual(body)
        if isinstance(answer, dict):
            text = json.dumps(answer)
            answer = f"Here it is:\n```json\n{text}\n```" if level == 4 else text
        return answer if isinstance(answer, tuple) else (answer,)
