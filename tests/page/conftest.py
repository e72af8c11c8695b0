import pytest

from support import pages
from support.scripted_session import ScriptedSession
from support.tunnel import Tunnel


@pytest.fixture(scope="module")
def chromium():
    """No wider in scope, since a thread can have only one Playwright open."""
    with pages.roomless_chromium() as opened:
        yield opened


@pytest.fixture
def context(chromium):
    with pages.roomless_context(chromium) as opened:
        yield opened


@pytest.fixture
def session(request, tmp_path):
    """Parametrize it indirectly to give it a link or settings."""
    with ScriptedSession(tmp_path, **getattr(request, "param", {})) as opened:
        yield opened


@pytest.fixture
def tunnel(session):
    with Tunnel(session.port) as opened:
        yield opened
