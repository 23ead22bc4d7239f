"""One script as its functions see it while they are ported: its variables, their flags, and what its calls reach."""

import math
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any, TypeVar, cast

from ...bytecode import opcodes as ops
from ...bytecode.script import (
    CALL_KINDS,
    METHOD,
    SETTER,
    STATE,
    Function,
    Instruction,
    ScriptObject,
    Site,
    TypedName,
    property_name,
)
from ...bytecode.semantics import CASTS, as_type, default
from ...bytecode.values import NAME, NULL, SELF, Value, constant, literal, name
from ...game.bindings import NotConstant
from ...names import UniqueNames, function_key, id_part, script_id, shorten
from ...plugin.forms import FormId
from ...plugin.records import PropertyValue
from ...sidecar import FlagNote
from ..form.operations import Call, GameCall, HelperCall, Op, ScriptCall
from ..form.variables import Operand, Var
from .hierarchy import Key
from .outline import outline
from .program import Program
from .unapplied import Unapplied

# Scripts that come with the games and do nothing when their state changes.
_GAME_SCRIPTS = frozenset(
    [
        "activemagiceffect",
        "actor",
        "alias",
        "form",
        "locationalias",
        "objectreference",
        "package",
        "perk",
        "quest",
        "refcollectionalias",
        "referencealias",
        "scene",
        "scriptobject",
        "terminal",
        "topicinfo",
        "debug",
        "globalvariable",
        "message",
        "utility",
    ]
)

_O = TypeVar("_O", bound=Op)

_TESTS = frozenset({ops.JMPT, ops.JMPF, ops.NOT, ops.CAST, ops.CMP_EQ})

_NEW, _OLD, _VOID = name("newState"), name("::oldState"), name("::NoneVar")
_INHERITED_GOTO_STATE = Function(
    "GotoState",
    params=[TypedName(_NEW.data, "String")],
    locals=[TypedName(_OLD.data, "String")],
    code=[
        Instruction(ops.ASSIGN, (_OLD, name(STATE))),
        Instruction(ops.CALLMETHOD, (name("OnEndState"), SELF, _VOID, _NEW)),
        Instruction(ops.ASSIGN, (name(STATE), _NEW)),
        Instruction(ops.CALLMETHOD, (name("OnBeginState"), SELF, _VOID, _OLD)),
    ],
)


def is_game_script(lower_case_name: str) -> bool:
    return lower_case_name in _GAME_SCRIPTS


Versions = dict[str, tuple[Site, Function]]  # of one function, by lower-case state


class ScriptScope:
    def __init__(self, item: ScriptObject, program: Program, fractional: set[str]) -> None:
        """`fractional` are the globals that are declared whole, yet which this script gives a fraction."""
        self.object, self.program, self.fractional = item, program, fractional
        self.id = script_id(item.name)
        self.flag_prefix = f"{self.id}@script" if self.id in program.reserved_prefixes else self.id
        own = program.outlines.get(item.name.lower())
        self.outline = (
            own if own and own.variables.keys() == {v.name.lower() for v in item.variables} else outline(item)
        )
        ancestors, self.base = program.lineage(item.parent)
        self.ancestors = [ancestor for ancestor in ancestors if ancestor is not own]
        self.attachments = list(program.attachments(item.name))
        family = [self.outline, *self.ancestors]
        self._written = set().union(*(member.written for member in (*family, *program.descendants(item.name))))
        self.variables = {key: value for member in reversed(family) for key, value in member.variables.items()}
        self.auto_variables = {
            key: value for member in reversed(family) for key, value in member.auto_variables.items()
        }
        self.properties = {variable: prop for prop, variable in self.auto_variables.items()}
        self.versions: dict[tuple[str, int], Versions] = {}  # by lower-case name, and kind
        for site, function in item.functions():
            self.versions.setdefault((site.name.lower(), site.kind), {})[site.state.lower()] = (site, function)
        if ("gotostate", METHOD) not in self.versions:
            self.versions["gotostate", METHOD] = {"": (Site(item.name, "", "GotoState", METHOD), _INHERITED_GOTO_STATE)}
        # Papyrus has no named constants but read-only properties, and those cannot be overridden.
        getters = ((prop.name.lower(), prop.getter.code) for prop in item.properties if prop.getter and not prop.setter)
        self.constant_properties = {
            key: code[0].args[0]
            for key, code in getters
            if code and code[0].op is ops.RETURN and code[0].args[0].kind != NAME
        }
        self._spellings = {state.name.lower(): state.name for state in item.states}
        self.case_clashes: set[str] = set()
        self.flag_names = UniqueNames()
        self.notes: dict[Var, FlagNote] = {}
        self.starts: dict[Var, Any] = {}
        self.forms: dict[Var, FormId] = {}
        self.varying: set[str] = set()  # properties that differ between the script's attachments
        self.unidentified: set[str] = set()  # properties that name a flag, since their records are not known
        self.truncated: set[str] = set()  # globals that have been taken for whole
        self.dropped: set[str] = set()
        self.unapplied = Unapplied()
        self.chances: dict[Var, int] = {}  # in percent, that the flag of a button that shows by chance is true
        self.graph_ids: dict[Site, str] = {}
        self._members: dict[str, Var] = {}
        self._signatures: dict[tuple[str, int | None, str], str] = {}
        self._presences: dict[Var, Var | None] = {}
        self.constants: dict[Operand, Value] = {}  # the private variables that nothing writes
        self._sinks: dict[str, Var] = {}
        self.state = self._state()
        self.self = self._self()
        for key in self.outline.variables:
            self.member(key)
        self.binding = cache(program.binding)
        names = [member.name.lower() for member in family]
        changing = cache(partial(program.effects.changing, names, lambda key: key in self._tested))
        self.call_class = cache(partial(_call_class, program, changing))

    def is_read_elsewhere(self, var: Var) -> bool:
        """Whether a parent, a child, a message's button or another script's graph may read it."""
        key, relatives = var.name.lower(), (*self.ancestors, *self.program.descendants(self.object.name))
        is_mentioned = any(key in summary.uses for relative in relatives for summary in relative.functions.values())
        is_quests = key in self.properties and self.program.is_quest(self.object.name)
        return is_mentioned or is_quests or var is self.state or key in self.program.button_variables

    def presence(self, var: Var) -> Var | None:
        """For an object that the script both sets and tests: the flag that says whether it is there."""
        if var not in self._presences:
            self._presences[var] = None
            if var.storage == "member" and var.is_object and not var.opaque_name and var.name.lower() in self._tested:
                flag_name = self.flag_names.claim(shorten(f"{self.flag_prefix}.{plain_name(var.name)}.exists"))
                flag = self._presences[var] = Var("member", "", "Bool", flag_name)
                self.notes[flag] = FlagNote("query", "Bool")
                self.starts[flag] = self._plugin_value(self.properties.get(var.name.lower(), "")) is not None
        return self._presences[var]

    @cached_property
    def _tested(self) -> set[str]:
        tested: set[Value] = set()
        for _, function in self.object.functions():
            bools = {local.name for local in (*function.locals, *function.params) if local.type.lower() == "bool"}
            for op, args, _ in function.code:
                if op in _TESTS and (op is not ops.CAST or args[0].data in bools):
                    tested.update(args)
        return {str(value.data).lower() for value in tested}

    def spelling(self, text: str) -> str:
        """Papyrus ignores case and flags do not, so a script's strings that differ only in case are spelt alike."""
        spelt = self._spellings.setdefault(text.lower(), text)
        if spelt != text:
            self.case_clashes.add(spelt)
        return spelt

    def typed(self, value: Value, var: Var) -> Value:
        """A constant as the variable would hold it."""
        if not var.is_scalar:
            return value
        held = as_type(constant(value), var.type)
        return literal(self.spelling(held) if isinstance(held, str) else held)

    def _state(self) -> Var:
        var = self._members[STATE.lower()] = Var(
            "member", STATE, "String", self.flag_names.claim(f"{self.flag_prefix}.state")
        )
        auto_states = (member.auto_state for member in (self.outline, *self.ancestors))
        self.starts[var] = self.spelling(next(filter(None, auto_states), ""))
        self.notes[var] = FlagNote("variable", "String", STATE, start=self.starts[var])
        return var

    def _self(self) -> Var:
        var = self._members["self"] = Var("member", SELF.data, self.object.name)
        owners = {attachment.owner for attachment in self.attachments}
        var.is_fixed, var.opaque_name = True, self.id
        if len(owners) == 1 and isinstance(owner := owners.pop(), FormId):
            self.forms[var] = owner
        return var

    def member(self, variable_name: str) -> Var:
        key = variable_name.lower()
        if key not in self._members:
            self._members[key] = self._new_member(key, variable_name)
        return self._members[key]

    def _new_member(self, key: str, spelt: str) -> Var:
        variable, prop = self.variables.get(key), self.properties.get(key)
        plain = plain_name(prop or key)
        var = Var("member", variable.name if variable else spelt, variable.type if variable else "")
        var.is_fixed = bool(prop) and key not in self._written
        given = self._plugin_value(prop) if prop else None
        if variable and var.is_scalar:
            var.flag_name = self.flag_names.claim(shorten(f"{self.flag_prefix}.{plain}"))
            note = self.notes[var] = FlagNote("variable", cast(Any, var.type), variable.name)
            start = default(var.type) if variable.default.kind == NULL else constant(variable.default)
            is_given = isinstance(given, (bool, int, float, str))
            self.starts[var] = CASTS[var.type.lower()](given if is_given else start)
            if isinstance(self.starts[var], str):
                self.starts[var] = self.spelling(self.starts[var])
            elif not math.isfinite(self.starts[var]):
                self.starts[var] = note.start = 0  # no flag can hold it
            if not (prop or key in self._written) and note.start is None:
                self.constants[var] = literal(CASTS[var.type.lower()](start))
            if is_given or key not in self.outline.variables:
                note.start = self.starts[var]
        elif var.is_fixed or not variable:  # without a declaration, it is a missing parent's
            var.opaque_name = plain
            if isinstance(given, FormId):
                self.forms[var] = given
            if prop in self.program.ambiguous_properties:
                var.opaque_name = self.program.form_name(given) or f"{self.id}@{plain}"
        return var

    def _plugin_value(self, prop: str) -> PropertyValue:
        values = {attachment.properties[prop] for attachment in self.attachments if prop in attachment.properties}
        if len(values) > 1:
            self.varying.add(prop)
        return values.pop() if len(values) == 1 else None

    def with_constants(self, op: _O) -> _O | None:
        """The operation with each variable that nothing ever writes replaced by its value; None if there is none."""
        if not self.constants or self.constants.keys().isdisjoint(op.args):
            return None
        settled = op.copy()
        settled.args = [self.constants.get(arg, arg) for arg in op.args]
        return settled

    def note_folded(self, op: Op) -> None:
        """What `with_constants` made of this operation has been kept."""
        for arg in op.args:
            if type(arg) is Var and arg in self.constants:
                self.notes[arg].folded = True

    def signature(self, site: Site, function: Function) -> tuple[list[Var], Var | None]:
        """The parameters and the result. Their flags are the same for a function's versions in all states."""
        key = function_key(site)
        params = [self._shared(key, at, *param) for at, param in enumerate(function.params)]
        has_result = function.return_type.lower() != "none"
        return params, self._shared(key, None, "result", function.return_type) if has_result else None

    def flag_stem(self, function_id: str) -> str:
        return self.flag_prefix + function_id.removeprefix(self.id)

    def _shared(self, key: str, position: int | None, variable: str, type_name: str) -> Var:
        var = Var("result" if position is None else "parameter", variable, type_name)
        if (shared := (key, position, var.type)) not in self._signatures:
            self._signatures[shared] = self.flag_names.claim(
                shorten(f"{self.flag_stem(key)}.{id_part(variable).lower()}")
            )
        var.flag_name = self._signatures[shared]
        if var.is_scalar:
            kind: Any = "result" if position is None else "parameter"
            self.notes[var] = FlagNote(kind, cast(Any, var.type), function=key, position=position or 0)
        return var

    def sink(self, type_name: str) -> Var:
        key = type_name.lower()
        if key not in self._sinks:
            variable = "::NoneVar" if key == "none" else f"::unused{len(self._sinks)}"
            self._sinks[key] = Var("sink", variable, type_name)
        return self._sinks[key]

    def object_name(self, var: Operand | None) -> str:
        """The same for one record in every script, as far as the plugins tell."""
        if not (type(var) is Var and var.is_fixed and var.opaque_name):
            raise NotConstant("it is not made on or with a constant, or a property that nothing writes")
        if (prop := self.properties.get(var.name.lower())) in self._set_from_outside:
            raise NotConstant(f"another script sets the property {prop}")
        return self.program.form_name(self.forms.get(var)) or var.opaque_name

    def record_name(self, var: Operand | None) -> str:
        """The same, where one flag for several records would be wrong."""
        name = self.object_name(var)
        if type(var) is Var and (prop := self.properties.get(var.name.lower())) in self.varying:
            raise NotConstant(f"the property {prop} differs between the objects that have the script")
        if type(var) is Var and prop and var not in self.forms:
            self.unidentified.add(prop)
        return name

    @cached_property
    def _set_from_outside(self) -> set[str]:
        family = (self.outline, *self.ancestors, *self.program.descendants(self.object.name))
        names = {member.name.lower() for member in family}
        return {prop for script, prop in self.program.effects.set_from_outside if script in names}

    def aliased_flags(self, op: Op) -> str:
        """If the call reads one of a kind of flags, and nobody knows which: what their names start with."""
        bound = self.binding(*op.callee.rsplit(".", 1)) if type(op) is GameCall else None
        return bound[1].flag_prefix() if bound else ""

    def reads_flags(self, op: Op) -> bool:
        """Whether it calls given code whose answer may depend on flags too."""
        if type(op) is not GameCall or op.code not in CALL_KINDS:
            return False
        script, _, function = op.callee.rpartition(".")
        targets = self.program.targets(script, function, CALL_KINDS[op.code])
        return not self.program.effects.reads_flags.isdisjoint(targets)

    def ignores_state_event(self, event: str) -> bool:
        """Whether it is certain that no ancestor handles it."""
        is_inherited = any((event.lower(), METHOD) in ancestor.functions for ancestor in self.ancestors)
        return not is_inherited and (not self.base or is_game_script(self.base))


def _call_class(
    program: Program, changing: Callable[[], set[Key]], script: str, function: str, kind: int
) -> type[Call]:
    """For a call that is not bound or inlined. `changing` may write the caller's variables."""
    effects, targets = program.effects, program.targets(script, function, kind)
    if not targets:
        # After Skyrim, a given script has no GotoState of its own, yet its state is a flag and its events may show.
        changes_state = function.lower() == "gotostate" and bool(program.lineage(script)[0])
        sets_flag = kind == SETTER and program.is_flag_property(script, function)
        return ScriptCall if changes_state or sets_flag else GameCall
    for target in targets:
        is_only_logic = target in effects.writes and target not in effects.touches_game
        if is_only_logic or target in effects.visible or target in changing():
            return ScriptCall
    return GameCall if effects.asks_game.issuperset(targets) else HelperCall


def plain_name(variable: str) -> str:
    return id_part(property_name(variable.lower()))
