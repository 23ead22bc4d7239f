"""pygls's protocol, made to answer every request, and to keep messages within a limit."""

from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol, lsp_method

from ..middle.diagnostics import refusal
from ..middle.limits import MAX_MESSAGE_BYTES, MIB

_LONGEST_HEADER = 4096  # a longer line is read in pieces, and passed over


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls would leave a request that it cannot read without an answer."""
        if not {"jsonrpc", "id", "method"} <= data.keys():
            return super().structure_message(data)
        try:
            return super().structure_message({"params": None} | data)
        except JsonRpcException:
            self._send_response(data["id"], error=JsonRpcInvalidParams().to_response_error())
            raise

    def handle_message(self, message: Any) -> None:
        """Outside the session, a request is refused and a notification dropped, as the protocol asks."""
        method = getattr(message, "method", None)
        if method in (None, types.EXIT) or not (error := self._out_of_turn(method)):
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=error)

    def _out_of_turn(self, method: object) -> types.ResponseError | None:
        if self._shutdown:
            return types.ResponseError(types.ErrorCodes.InvalidRequest, "the server has been shut down")
        if self._workspace is None and method != types.INITIALIZE:
            return types.ResponseError(types.ErrorCodes.ServerNotInitialized, "send initialize first")
        return None

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> Any:
        """Without pygls's own copy of the text, whose lines are not the protocol's."""
        yield self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE], (params,), None


class LimitedInput:
    """pygls would set aside as much memory as a header asks for."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def readline(self) -> bytes:
        return self._stream.readline(_LONGEST_HEADER)

    def read(self, size: int) -> bytes:
        """Raises PexgraphError. To skip the message would leave the server with another text than the editor's."""
        if size > MAX_MESSAGE_BYTES:
            message = f"the editor sent a message that is larger than the limit of {MAX_MESSAGE_BYTES // MIB} MiB"
            raise refusal("LSP_LIMIT", message, remedy="close the file that is so large, and start the server again")
        return self._stream.read(size)
