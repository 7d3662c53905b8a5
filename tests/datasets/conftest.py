import pytest

from tests.support.benchmarks import unpacked


@pytest.fixture(scope="session")
def misplaced(real_data, tmp_path_factory):
    """Sample files whose labels are easily put on the wrong frames or pixels."""
    return unpacked([real_data / "files/misplaced.tar.xz"], tmp_path_factory.mktemp("samples")) / "misplaced"
