"""What one check found."""

from collections.abc import Callable
from dataclasses import dataclass

from vocal.cli import runner

Check = Callable[[], str]
"""Gives a line, or raises with the fix."""


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    fix: str | None = None
    exit_code: int = 0

    @classmethod
    def of(cls, name: str, check: Check) -> "Finding":
        try:
            return cls(name, True, check())
        except Exception as failure:
            return cls.failed(name, failure)

    @classmethod
    def failed(cls, name: str, failure: Exception) -> "Finding":
        error = runner.explain(failure)
        return cls(name, False, error.message, error.fix, error.exit_code)

    def __str__(self) -> str:
        fix = f"\n    {self.fix}" if self.fix else ""
        return f"{'OK' if self.ok else 'FAILED'}: {self.name}: {self.detail}{fix}"
