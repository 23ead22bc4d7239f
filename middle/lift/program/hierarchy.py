"""The given scripts, with their parents and children: what a name, called on a type, reaches."""

from functools import cached_property

from ...bytecode.script import GETTER, METHOD, SETTER
from ...game.bindings import Binding, Bindings
from ...game.game_classes import game_declarer, game_lineage, is_game_class
from ..form.variables import SCALARS
from .outline import Callee, Outline

Key = tuple[str, str, int]  # a function's script, name and kind, in lower case

_NOT_FORMS = ("alias", "activemagiceffect", "scriptobject", "var")


class Hierarchy:
    def __init__(self, outlines: dict[str, Outline], bindings: Bindings) -> None:
        """`outlines` go by lower-case name."""
        self.outlines, self.bindings = outlines, bindings
        self._bound_names = {function for _, function in bindings}
        self._lineages: dict[str, tuple[list[Outline], str]] = {}
        self._targets: dict[Key, list[Key]] = {}

    def lineage(self, script: str) -> tuple[list[Outline], str]:
        """The script and its ancestors, as far as they were given, and the name of the first that was not."""
        if script not in self._lineages:
            found: dict[str, Outline] = {}
            key = script.lower()
            while key in self.outlines and key not in found:
                found[key] = self.outlines[key]
                key = found[key].parent.lower()
            self._lineages[script] = list(found.values()), key
        return self._lineages[script]

    @cached_property
    def _descendants(self) -> dict[str, list[Outline]]:
        descendants: dict[str, list[Outline]] = {}
        for name, item in sorted(self.outlines.items()):
            for ancestor in self.lineage(name)[0][1:]:
                descendants.setdefault(ancestor.name.lower(), []).append(item)
        return descendants

    def descendants(self, script: str) -> list[Outline]:
        return self._descendants.get(script.lower(), [])

    def receiver_type(self, caller: str, callee: Callee) -> str:
        """In lower case; empty for a variable of an ancestor that was not given."""
        if not callee.script.startswith("@"):
            return callee.script
        declared = (item.variables.get(callee.script[1:]) for item in self.lineage(caller)[0])
        return next((variable.type.lower() for variable in declared if variable), "")

    def binding(self, script: str, function: str) -> tuple[str, Binding] | None:
        """A call's meaning, with the script that it is bound for. A script's own version hides its parent's."""
        if (key := function.lower()) not in self._bound_names:
            return None
        known, base = self.lineage(script)
        for item in known:
            if bound := self.bindings.get((item.name.lower(), key)):
                return item.name.lower(), bound[1]
            if (key, METHOD) in item.functions:
                return None
        # A script that was not given, and has a quest's functions for stages, is taken for a quest's.
        is_for_stages = base and ("quest", key) in self.bindings and self.bindings["quest", key][1].flag()
        candidates = [*game_lineage(base), *["quest"] * bool(is_for_stages and not is_game_class(base))]
        owners = (owner for owner in candidates if (owner, key) in self.bindings)
        return next(((owner, self.bindings[owner, key][1]) for owner in owners), None)

    def declarer(self, script: str, member: str, has_script_object: bool) -> str:
        """The script that declares a function or property, as far as is known. A binding for that one reaches it."""
        known, key = self.lineage(script)[0], member.lower()
        for item in known:
            if key in item.auto_variables or any((key, kind) in item.functions for kind in (METHOD, GETTER, SETTER)):
                return item.name
        # An extender adds functions to the games' scripts, so even one that was given may lack it.
        games = (item.name for item in known if game_lineage(item.name.lower())[1:2] == [item.parent.lower()])
        nearest = next(games, (known and known[-1].parent) or script)
        return nearest and game_declarer(nearest, member, has_script_object)

    @cached_property
    def forking_calls(self) -> set[str]:
        """The lower-case names of the functions that may become a choice or a roll."""
        return {function for (_, function), (_, binding) in self.bindings.items() if binding.message or binding.roll}

    def targets(self, script: str, name: str, kind: int) -> list[Key]:
        """The given code that a call may run. There is none for the game's functions, or a missing script's."""
        call = (script.lower(), name.lower(), kind)
        if call not in self._targets:
            owners = [item for item in self.lineage(script)[0] if call[1:] in item.functions]
            if owners and not owners[0].functions[call[1:]].is_native:
                owners += (item for item in self.descendants(script) if call[1:] in item.functions)
                self._targets[call] = [(item.name.lower(), call[1], kind) for item in owners]
            else:
                self._targets[call] = []
        return self._targets[call]

    def is_a(self, script: str, ancestor: str) -> bool:
        """Whether a cast from the one to the other is certain to succeed."""
        known, base = self.lineage(script)
        names = {*(item.name.lower() for item in known), *game_lineage(base)}
        return ancestor.lower() in names or (ancestor.lower() == "form" and names.isdisjoint(_NOT_FORMS))

    def is_quest(self, script: str) -> bool:
        known, base = self.lineage(script)
        return "quest" in (base, *(item.name.lower() for item in known))

    def is_flag_property(self, script: str, name: str) -> bool:
        """Whether it is an auto property of a given script that is one of that script's flags."""
        for item in self.lineage(script)[0]:
            if variable := item.variables.get(item.auto_variables.get(name.lower(), "")):
                return variable.type.lower() in SCALARS
        return False
