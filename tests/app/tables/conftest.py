import pytest

from tests.support.lists import Office


@pytest.fixture
def office(workspace, tmp_path):
    return Office(workspace, tmp_path)
