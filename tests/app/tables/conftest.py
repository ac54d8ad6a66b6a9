import pytest

from tests.lists import Office


@pytest.fixture
def office(workspace, tmp_path):
    return Office(workspace, tmp_path)
