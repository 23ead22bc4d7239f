"""The games' own helper scripts, by their bindings."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ....game.bindings import Binding, Bindings, bindings_in
from ....plugin.forms import FormId
from ...form.blocks import when
from ...form.logic import all_of, compare
from ...form.statements import Block, Set
from ...form.terms import Condition, Kind, is_off, is_on
from ...scripts.values import Instance, Value, record_of
from ..quests import Quests


@cache
def stock_bindings() -> Bindings:
    return bindings_in(Path(__file__).with_name("stock_scripts.toml"))


class Stock:
    def __init__(self, quests: Quests, own: Bindings) -> None:
        self.quests, self.state, self.program = quests, quests.state, quests.rules.program
        self._by_script: dict[str, dict[str, Binding]] = {}
        for (script, event), (_, binding) in (stock_bindings() | own).items():
            if binding.is_event() and (script not in self.program.scripts or (script, event) in own):
                self._by_script.setdefault(script, {})[event] = binding

    def knows(self, script: str) -> bool:
        return script in self._by_script

    def events(self, instance: Instance) -> Iterator[str]:
        for event, binding in self._by_script.get(instance.script, {}).items():
            if all(instance.properties.get(name.lower(), 0) == value for name, value in binding.only_if.items()):
                yield event

    def handle(self, instance: Instance, event: str, within: FormId | None) -> Block:
        binding = self._by_script[instance.script][event]

        def given(name: str, kind: type) -> Value:
            value = instance.properties.get(name.lower())
            return value if type(value) is kind and value != -1 else None

        owner = record_of(instance.owner)
        quest = given(binding.quest, FormId) or (owner if self.state.mod.type_of(owner) == b"QUST" else None)
        tests: list[Condition] = []
        if named := {given(name, int) for name in (binding.after, binding.at, binding.before)} - {None}:
            self.state.stages_asked.setdefault(quest, set()).update(named)
        if quest and (after := given(binding.after, int)) is not None:
            tests.append(is_on(self.state.stage_done(quest, after)))
        for op, name in (("eq", binding.at), ("lt", binding.before)):
            if quest and (stage := given(name, int)) is not None:
                tests.append(compare(op, self.state.stage(quest), stage))
        if scene := given(binding.starts_scene, FormId):
            done = self.state.of_thing(instance.owner, "started", False, Kind.OWN, "", scene)
            return when(all_of(*tests, is_off(done)), Set(done, True), *self.state.start_scene(scene, within))
        if quest and binding.sets_stage and instance.properties.get(binding.sets_stage.lower()) != -1:
            return when(all_of(*tests), *self.quests.set_stage(quest, given(binding.sets_stage, int) or 0, within))
        return ()
