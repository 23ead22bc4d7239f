"""Makes and names the local variables of one graph: its function's, and those of all that is inlined into it."""

import re
from functools import lru_cache

from ...bytecode.script import Function, Site
from ...names import UniqueNames, id_part, shorten
from .variables import Storage, Var

_NOT_IN_NAME = re.compile(r"\W")


class Locals:
    def __init__(self, prefix: str = "", *declared: str) -> None:
        """`prefix` starts their flags' names. `declared` are the names that the function has taken."""
        self._prefix = prefix
        self._names = UniqueNames(*(name.removeprefix("::") for name in declared), "nonevar", "state", separator="_")
        self._inlined: dict[Site, dict[str, Var]] = {}
        self._truth: Var | None = None
        self._stems: dict[Var, str] = {}  # of those that the passes have asked for, in that order

    def own(self, function: Function) -> dict[str, Var]:
        """By lower-case name, without the parameters."""
        return {
            name.lower(): Var(_storage_of(name), name, type_name, self._flag_name(id_part(name.removeprefix("::"))))
            for name, type_name in function.locals
        }

    def inlined(self, site: Site, function: Function) -> dict[str, Var]:
        """By lower-case name, with the parameters. All copies of a function share them."""
        if site not in self._inlined:
            self._inlined[site] = {
                name.lower(): self._make(_storage_of(name), f"{site.name}.{name.removeprefix('::')}", type_name, site)
                for name, type_name in (*function.locals, *function.params)
            }
        return self._inlined[site]

    def new(self, storage: Storage, stem: str, type_name: str) -> Var:
        var = self._make(storage, stem, type_name)
        self._stems[var] = stem
        return var

    def query(self, flag_name: str, type_name: str) -> Var:
        var = self.new("query", "answer", type_name)
        var.flag_name = flag_name
        return var

    def make_local(self, query: Var) -> None:
        """For one that no story can answer after all."""
        query.flag_name, query.storage = self._flag_name(f"asked.{query.short_name}"), "local"

    def truth(self) -> Var:
        """For a jump on something that is not a bool."""
        self._truth = self._truth or self.new("temporary", "truth", "Bool")
        return self._truth

    @property
    def has_queries(self) -> bool:
        return any(var.storage == "query" for var in self._stems)

    def adopt(self, other: "Locals", site: Site, function: Function) -> dict[Var, Var]:
        """A counterpart here for each variable of a callee that was simplified on its own."""
        names = dict(zip(other.inlined(site, function).values(), self.inlined(site, function).values(), strict=True))
        for var, stem in other._stems.items():
            if var is other._truth:
                names[var] = self.truth()
            elif var.storage == "query":
                names[var] = self.query(var.flag_name, var.type)
            else:
                names[var] = self.new(var.storage, stem, var.type)
        return names

    def _make(self, storage: Storage, stem: str, type_name: str, owner: Site | None = None) -> Var:
        in_flag, in_name = _spellings(stem)
        return Var(storage, "::" + self._names.claim(in_name), type_name, self._flag_name(in_flag), owner)

    def _flag_name(self, ending: str) -> str:
        return shorten(f"{self._prefix}.{ending}".lower())


@lru_cache(maxsize=4096)
def _spellings(stem: str) -> tuple[str, str]:
    """As a piece of a flag's id, and as a variable's name."""
    plain = stem.removeprefix("::")
    return ".".join(map(id_part, plain.split("."))), _NOT_IN_NAME.sub("_", plain).removesuffix("_var")


def _storage_of(name: str) -> Storage:
    return "temporary" if name.startswith("::") else "local"
