import pytest

from support.console_routes import connect


@pytest.fixture
def client():
    return connect()
