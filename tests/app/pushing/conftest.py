import pytest

from tests.support.servers import quickly
from tests.support.workstations import Workstation

__all__ = ["quickly"]


@pytest.fixture
def desk(workspace, tmp_path):
    return Workstation(workspace, tmp_path / "files")
