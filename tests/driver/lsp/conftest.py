import pytest
from lsp_client import Editor


@pytest.fixture(scope="session")
def shared_editor(tmp_path_factory):
    """A server takes a second to start, so most tests share one. It must end well, and with nothing in its log."""
    editor = Editor(cwd=tmp_path_factory.mktemp("server"))
    yield editor
    assert editor.stop() == (0, "")


@pytest.fixture
def editor(shared_editor, tmp_path):
    shared_editor.open_folder(tmp_path)
    yield shared_editor
    shared_editor.wait()
    bugs = [message for message in shared_editor.messages if "bug" in message or "Error in server" in message]
    shared_editor.close_all()
    assert (bugs, shared_editor.faults, shared_editor.diagnostics()) == ([], [], {})
