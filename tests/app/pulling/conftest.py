import pytest

from app import ehr, pulling
from tests.support.ehrs import Ehr
from tests.support.servers import quickly

__all__ = ["quickly"]


@pytest.fixture
def server(workspace):
    with Ehr() as running:
        ehr.connect(workspace, running.url)
        yield running


@pytest.fixture
def elsewhere():
    """Another host, as far as a client can tell."""
    with Ehr() as running:
        yield running


@pytest.fixture
def pull(workspace, server, clock):
    def run(plan=None, *progress, **options):
        clock.advance(minutes=10)
        server.requests.clear()
        return pulling.pull(workspace, plan, *progress, **options)

    return run


@pytest.fixture
def line(workspace):
    """How one type of record stands."""
    return lambda type: next(x for x in pulling.freshness(workspace).lines if x.type == type)
