import pytest

from tests.workstations import Workstation


@pytest.fixture
def desk(workspace, tmp_path):
    return Workstation(workspace, tmp_path / "files")
