import pytest

from tests.support.clinic import Clinic


@pytest.fixture
def clinic(practice):
    made = Clinic(practice)
    made.admit()
    return made
