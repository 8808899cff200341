import os

import pytest
from studio.driver import Visitor, chromium, running_studio

# Beside a browser, or on a busy machine, torch's threads spend their time waiting for each other.
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1"}


@pytest.fixture(scope="session")
def studio(bundled):
    """`bundled` has filled the cache, so the server has nothing to download."""
    with running_studio("--device", "cpu", environment=ONE_THREAD) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens the page. Whatever a test then does, no script may fail and nothing may be asked of another host."""
    visitors = []

    def open_page(address, **context):
        visitors.append((Visitor(browser, address, **context), address))
        return visitors[-1][0]

    yield open_page
    for visitor, address in visitors:
        visitor.page.context.close()
        assert not visitor.script_errors
        assert not [url for url in visitor.requested if not url.startswith((address, "data:", "blob:"))]


@pytest.fixture
def visitor(visit, studio, examples):
    """Someone who has just opened their photo."""
    visitor = visit(studio.address)
    visitor.open(examples / "me.jpg")
    return visitor
