import asyncio
from types import SimpleNamespace

import pytest

from vocal.service.realtime import outbox


def test_a_client_that_never_reads_is_held_back_and_then_dropped(monkeypatch):
    monkeypatch.setattr(outbox, "SEND_TIMEOUT_S", 0.01)
    box = outbox.Outbox(SimpleNamespace(send_text=lambda text: asyncio.Event().wait()))
    box.send("delta", delta="x" * 1_000_000)
    assert box.is_busy and not box.overflowed.is_set()
    for _ in range(4):
        box.send("delta", delta="x" * 1_000_000)
    assert box.overflowed.is_set()
    with pytest.raises(TimeoutError):
        asyncio.run(box.drain())
