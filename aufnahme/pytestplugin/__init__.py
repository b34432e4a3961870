"""The pytest plugin. Every test run loads this file, so it imports nothing but pytest."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from aufnahme.pytestplugin.testtransport import Testtransport

_TRANSPORT = pytest.StashKey["Testtransport"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    gruppe = parser.getgroup("aufnahme", "the fixture `wiedergabe`")
    gruppe.addoption(
        "--aufnehmen", action="store_true", help="Record the tests that have no recording yet."
    )
    gruppe.addoption(
        "--neu-aufnehmen", action="store_true", help="Record all selected tests afresh."
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "wiedergabe(lauf=None, *, frei, fehlschlag, ignoriere, maskiere, innen): "
        "the run, rules and real transport of the fixture of that name",
    )


@pytest.fixture
def wiedergabe(request: pytest.FixtureRequest) -> "Iterator[Testtransport]":
    """A transport for httpx or httpx2 that replays this test's recording. `erwarte` checks it."""
    from aufnahme.pytestplugin.einrichtung import transport_fuer

    request.node.stash[_TRANSPORT] = transport = transport_fuer(request)
    yield transport
    transport.beende()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, object]:
    """A miss fails the test, even where the application has caught the error."""
    __tracebackhide__ = True
    if not (transport := item.stash.get(_TRANSPORT, None)):
        return (yield)
    try:
        return (yield)
    except BaseException as fehler:
        # An interruption gets no report.
        transport.ausgaenge.append(fehler)
        raise
    finally:
        transport.verlange_treffer()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Only here does the outcome of a unittest case or a subtest show."""
    bericht = yield
    if call.when == "call" and (transport := item.stash.get(_TRANSPORT, None)):
        transport.ausgaenge.append(call.excinfo.value if call.excinfo else None)
    return bericht
