"""`vocal bench day`: a seeded working day, and what it cost in keys, words and waiting."""

import math
import random
import time

from vocal import progress
from vocal_bench.day.people import Cast
from vocal_bench.day.scenes import Office, Shift
from vocal_bench.evidence import Cell, Evidence

_LEAST_SHIFT = 20
_FAULTS = {
    "keys": "keys needed",
    "lost": "words lost",
    "untold": "words lost with no cue",
    "doubled": "words doubled",
    "added": "words that nobody said",
    "orders": "orders that the user didn't give",
    "approvals": "approvals that the user didn't give",
}
_COUNTS = {
    "words": "words said",
    "misheard": "words heard otherwise than alone",
    "again": "sentences said again",
    "given_up": "approvals and stops given up",
    "colleague": "a colleague's sentences",
}
_WAITS = {"wait_ms": "a message", "decided_ms": "a permission's answer", "stopped_ms": "a command's end"}


def play(office: Office, cast: Cast, turns: int, seed: int, evidence: Evidence) -> None:
    """A turn is an utterance of the user's. Each user has a microphone, and so a voice, of their own."""
    chance, done, began_s, wall_s = random.Random(seed), 0, office.now_s, time.monotonic()
    users = cast.users(max(1, turns // _LEAST_SHIFT), chance)
    try:
        with progress.task("The day", turns) as update:
            for seat, user in enumerate(users):
                office.move(seat)
                shift = Shift(office, cast, user, random.Random(f"{seed} {seat}"), evidence)
                for played in shift.play(math.ceil(turns / len(users)), sleeps=seat == len(users) // 2):
                    update(min(done + played, turns))
                done += shift.turns
    finally:
        minutes = {"minutes in the room": (office.now_s - began_s) / 60}
        minutes["minutes taken"] = (time.monotonic() - wall_s) / 60
        evidence.table("The day", [{"turns": done, "users": len(users), **minutes}])
        _report(evidence)


def _report(evidence: Evidence) -> None:
    def counts(**where: object) -> dict[str, Cell]:
        found: dict[str, Cell] = {
            title: sum(evidence.warm("vocal", key, **where)) for key, title in (_FAULTS | _COUNTS).items()
        }
        taken = evidence.warm("vocal", "taken", **where)
        return found | {"answers and stops taken at the first try": f"{sum(taken)} of {len(taken)}"}

    evidence.compare(
        "What it cost", {"all": counts(), "alone": counts(company=False), "in company": counts(company=True)}
    )
    evidence.table(
        "From the last word",
        (
            {
                "to": title,
                "trials": len(evidence.warm("vocal", key)),
                **{f"p{share} (ms)": evidence.percentile("vocal", key, share) for share in (50, 95)},
            }
            for key, title in _WAITS.items()
        ),
    )
    evidence.table(
        "Faults",
        (
            {"case": row["case"], "user": row["user"]}
            | {"fault": ", ".join(title for key, title in _FAULTS.items() if row.get(key))}
            | {key: row.get(key) for key in ("said", "given")}
            for row in evidence.rows("vocal")
            if any(map(row.get, _FAULTS))
        ),
    )
