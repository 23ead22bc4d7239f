"""What a request is about, and how one is refused."""

from typing import NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ..files import File
from ..names.model import Mention
from ..project import Project


class Cursor(NamedTuple):
    project: Project
    file: File
    line: int
    column: int

    def mention(self) -> Mention | None:
        return self.file.names.mention_at(self.line, self.column)


class Refusal(JsonRpcException):
    """The editor shows its message."""

    CODE = types.LSPErrorCodes.RequestFailed.value
