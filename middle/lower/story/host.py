"""What a story's script asks of its host, besides lines and choices."""

from ...bytecode.script import Function, TypedName
from ...bytecode.values import name
from ..builders import function
from ..code import Code, Label, identifier
from ..flow import ERROR_OP, HOST, compact_json

REQUIRE = "Require"


class Host:
    """PexGraphHost. A mod has one of its own."""

    def script_name(self, namespace: str) -> str:
        """The prefix keeps a namespace such as `game` from replacing one of the game's scripts."""
        return f"PexGraph_{identifier(namespace)}"

    def admit(self, code: Code, refused: Label) -> None:
        """Before a play starts."""

    def report(self, code: Code, fault: str, message: str) -> None:
        code.call(HOST, "Perform", ERROR_OP, compact_json({"code": fault, "message": message}))

    def functions(self) -> list[Function]:
        """For the story's script. To the host a required instruction is like any other; `play` can stop at it."""
        code, params = Code(), [TypedName("op", "String"), TypedName("argsJson", "String")]
        code.call(HOST, "Perform", *(name(param.name) for param in params))
        return [function(REQUIRE, code, params=params)]
