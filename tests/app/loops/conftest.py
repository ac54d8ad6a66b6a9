import pytest

from tests.loops import Office


@pytest.fixture
def desk(practice, clock):
    return Office(practice, clock)
