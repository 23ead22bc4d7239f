"""The variables of a function that is being ported."""

from typing import Literal, final

from ...bytecode.script import Site
from ...bytecode.values import Value

SCALARS = {"bool": "Bool", "int": "Int", "float": "Float", "string": "String"}

# Strings, since the passes compare them for every operation, and an Enum's members are slow to reach.
Storage = Literal[
    "member",  # a script's variable, its state, or `self`
    "game",  # a global's value, a quest's stage
    "parameter",
    "local",
    "temporary",
    "result",
    "query",  # the game's answer to a question
    "sink",  # takes a result that nothing reads
]


@final
class Var:
    """`name` is the variable's in Papyrus, and `flag_name` is what a flag made of it is called."""

    __slots__ = (
        "flag_name",
        "is_fixed",
        "is_local",
        "is_scalar",
        "is_whole",
        "name",
        "opaque_name",
        "owner",
        "storage",
        "type",
    )

    def __init__(
        self, storage: Storage, name: str, type_name: str, flag_name: str = "", owner: Site | None = None
    ) -> None:
        self.storage, self.name, self.flag_name = storage, name, flag_name
        self.owner = owner  # the inlined function that declares it
        scalar = SCALARS.get(type_name.lower())
        self.type, self.is_scalar = scalar or type_name, scalar is not None
        self.is_local = storage != "member" and storage != "game"
        self.is_fixed = False  # a property that no script writes, or `self`
        self.is_whole = self.type == "Int"
        self.opaque_name = ""  # for an object that the game chooses: how queries call it

    @property
    def is_object(self) -> bool:
        return not (self.is_scalar or self.type.endswith("[]") or "#" in self.type or self.type.lower() == "var")

    @property
    def short_name(self) -> str:
        """How it appears within a query's name."""
        if self.storage == "query":
            return self.flag_name.removeprefix("game.")
        return self.flag_name.rpartition(".")[2]

    def __repr__(self) -> str:
        return self.flag_name or self.name


Operand = Value | Var
