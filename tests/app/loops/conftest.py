import pytest

from tests.loops import Office


@pytest.fixture
def office(practice, clock):
    return Office(practice, clock)
