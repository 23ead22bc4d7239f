"""Where a function's locals are declared, and by which names."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ...middle.bytecode.script import TypedName
from ...middle.decompile.scope import Scope
from ...middle.decompile.tree import Assign, Statement, While, bodies, expressions, variables
from .words import legal

# How Bethesda's compiler tells apart the locals of one name in different blocks.
_MANGLED = re.compile(r"::mangled_(.+)_[0-9]+", re.IGNORECASE)

_Step = tuple[int, Statement]  # of the way down to a statement: the id of a block, and a statement in it


class Declarations:
    """Each local stands in the smallest block that has all its uses, and keeps its value as long as it must."""

    def __init__(self, body: list[Statement], declared: list[TypedName], scope: Scope, taken: set[str]) -> None:
        """`taken` has the lower-case names that no local can be given."""
        self.names: dict[str, str] = {}  # by lower-case name in the bytecode, as are the following
        self.types = {name.lower(): type_name for name, type_name in declared if type_name.lower() != "none"}
        self.unused: list[str] = []
        self.before: dict[int, list[str]] = defaultdict(list)  # by a statement's id
        self.within: set[int] = set()  # the ids of the assignments that declare their targets
        self._paths: dict[str, tuple[_Step, ...]] = {}
        self._blocks: dict[str, set[int]] = defaultdict(set)  # those that declare each name
        self._around: dict[str, set[int]] = defaultdict(set)  # those, and all that are around them
        self._numbers: dict[str, int] = {}
        if self.types:
            self._visit(body, ())
        # Those with a name of their own come first, and keep it.
        shown = [name for name, _ in declared if name.lower() in self._paths or name.lower() not in scope.temporaries]
        for name in sorted(shown, key=lambda name: name != legal(name)):
            if (key := name.lower()) in self.types and key not in self.names:
                blocks = [block for block, _ in self._place(key)] or [id(body)]
                self.names[key] = self._claim(name, blocks, () if name == legal(name) else taken)

    def _visit(self, statements: list[Statement], path: tuple[_Step, ...]) -> None:
        block = id(statements)
        for statement in statements:
            keys, inner = variables(*expressions(statement)) & self.types.keys(), bodies(statement)
            if not (keys or inner):
                continue
            here = (*path, (block, statement))
            for key in keys:
                first = self._paths.setdefault(key, here)
                while len(first) > len(here) or first[-1][0] != here[len(first) - 1][0]:
                    first = self._paths[key] = first[:-1]
            for body in inner:
                self._visit(body, here)

    def _place(self, key: str) -> tuple[_Step, ...]:
        if not (path := self._paths.get(key, ())):
            self.unused.append(key)
            return path
        first = path[-1][1]
        if isinstance(first, Assign) and first.target.data.lower() == key and key not in variables(first.value):
            self.within.add(id(first))
            return path
        # It may be read before it is assigned, and then has its value from the loop's last turn.
        loops = (depth for depth, (_, step) in enumerate(path, 1) if isinstance(step, While))
        path = path[: next(loops, len(path))]
        self.before[id(path[-1][1])].append(key)
        return path

    def _claim(self, name: str, blocks: list[int], taken: Iterable[str]) -> str:
        wanted = word = legal(mangled[1] if (mangled := _MANGLED.fullmatch(name)) else name)
        while (
            (key := word.lower()) in taken or blocks[-1] in self._around[key] or self._blocks[key].intersection(blocks)
        ):
            self._numbers[wanted] = self._numbers.get(wanted, 1) + 1
            word = f"{wanted}_{self._numbers[wanted]}"
        self._blocks[key].add(blocks[-1])
        self._around[key].update(blocks)
        return word
