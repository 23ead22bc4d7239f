import pytest
from porting import Port


@pytest.fixture
def port(tmp_path):
    """Whatever is ported with this must also verify."""

    def ported(*args, **more):
        made = Port(tmp_path, *args, **more)
        assert made.verify(runs=6).errors == []
        return made

    return ported
