"""Events, of which a compiled script keeps only traces: names, and the strings that it passes."""

import re
from collections.abc import Container

from ...middle.bytecode import opcodes as ops
from ...middle.bytecode.script import GLOBAL, Function, ScriptObject
from ...middle.bytecode.values import STRING

# The positions of the sender and of the event's name, among a call's object and arguments.
CUSTOM_EVENT_CALLS = {
    "sendcustomevent": (0, 1),
    "registerforcustomevent": (1, 2),
    "unregisterforcustomevent": (1, 2),
}

_LIKE_AN_EVENT = re.compile("[Oo]n[A-Z0-9]")
# The commonest of the games', which scripts also call, or spell in any case.
_GAME_EVENTS = frozenset(
    f"on{name}"
    for name in """activate aliasinit animationevent beginstate cellattach celldetach cellload close combatstatechanged
    containerchanged death dying effectfinish effectstart endstate equipped hit init itemadded itemremoved keydown keyup
    load locationchange magiceffectapply menuclose menuopen menuopencloseevent objectequipped objectunequipped open
    playerloadgame questinit read reset sleepstart sleepstop stageset timer timergametime trigger triggerenter
    triggerleave unequipped unload update updategametime""".split()  # noqa: SIM905
)


def own_calls(item: ScriptObject) -> set[str]:
    """The lower-case names of the functions that it calls on itself."""
    calls = {args[:2] for _, each in item.functions() for op, args, _ in each.code if op is ops.CALLMETHOD}
    return {str(name.data).lower() for name, owner in calls if str(owner.data).lower() == "self"}


def is_event(function: Function, called: Container[str]) -> bool:
    """One that is only named like an event, and is among those `called`, is taken for the script's own function."""
    key = function.name.lower()
    is_named_so = key in _GAME_EVENTS or (bool(_LIKE_AN_EVENT.match(function.name)) and key not in called)
    return is_named_so and function.return_type.lower() == "none" and not function.flags & GLOBAL


def custom_events(item: ScriptObject) -> list[str]:
    """Those that it sends or registers for. Each is the declaring script's name, `_` and its own."""
    calls = (args for _, each in item.functions() for op, args, _ in each.code if op is ops.CALLMETHOD)
    names = (args[at[1] + 2 :][:1] for args in calls if (at := CUSTOM_EVENT_CALLS.get(str(args[0].data).lower())))
    return [name.data for found in names for name in found if name.kind == STRING]
