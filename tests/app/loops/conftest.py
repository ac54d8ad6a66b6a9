import pytest

from tests.support.loops import Office


@pytest.fixture
def desk(practice, clock):
    return Office(practice, clock)
