"""The pytest plugin with which tests/run takes the suite in two parts, each on several workers."""

import gc
import importlib
import pkgutil

import psutil
import pytest

import vocal
import vocal_bench
from vocal import system

_WORKER_BYTES = 3.5e9
"""A worker has a recogniser of its own, another in its service, and often a browser."""
_MOST_WORKERS = 8


def pytest_addoption(parser):
    parser.addoption("--part", choices=["rest", "live"], help="the tests marked live, or the rest")


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """One more than the cores, since some test is always waiting. A live test gets a core to itself."""
    if config.getoption("capture") == "no":
        return 0  # What a worker prints is not shown.
    wanted = system.here.cores() + (config.getoption("part") != "live")
    return max(1, min(wanted, int(psutil.virtual_memory().total // _WORKER_BYTES), _MOST_WORKERS))


def pytest_ignore_collect(collection_path, config):
    """Each worker would import every test for the sake of a few."""
    if config.getoption("part") == "live" and collection_path.match("test_*.py"):
        return b"mark.live" not in collection_path.read_bytes() or None
    return None


def pytest_collection_modifyitems(config, items):
    kept, others = [], []
    for test in items:
        part = "live" if test.get_closest_marker("live") else "rest"
        (kept if part == config.getoption("part") else others).append(test)
    items[:] = kept
    config.hook.pytest_deselected(items=others)


def pytest_collection_finish(session):
    # Hypothesis draws on the constants of every module that is loaded. Its examples must not depend on
    # which tests a worker happened to get before.
    if any(test.get_closest_marker("hypothesis") for test in session.items):
        for package in (vocal, vocal_bench):
            for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                importlib.import_module(module.name)
    # A pass of the collector over all that is imported by now would stall a test for half a second.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _loaded_before_any_sound(_parakeet_is_installed, request):
    """The workers load their models together at the start, and not beside each other's live sound."""
    if request.config.getoption("part") == "live":
        from support import voice

        voice.loaded()
        for name in ("service", "recognizer"):
            request.getfixturevalue(name)
