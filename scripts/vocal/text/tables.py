"""The shipped tables of words, in data/tables."""

import functools
import json
from typing import Any

from vocal import files, paths


@functools.cache
def table(name: str) -> Any:
    return json.loads(files.read_text(paths.SHIPPED_DIR / "tables" / f"{name}.json"))
