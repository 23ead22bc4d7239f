"""The events that the game sends, as a player would bring them about."""

from typing import NamedTuple

PLAYER, ANY = "player", "any"  # as arguments. Where a script compares one with objects, each is tried


class EventKind(NamedTuple):
    name: str
    label: str  # with the object, and perhaps what the argument that is tried stands for
    events: tuple[str, ...]  # in lower case, in the order in which the game sends them
    args: tuple[object, ...] = ()
    tried_label: str = "{0} ({1})"
    is_timer: bool = False
    needs_presence: bool = True


DEATH = EventKind("kill", "Kill {0}", ("ondying", "ondeath"), (PLAYER,), "{1} kills {0}")
PICKUP = EventKind("take", "Take {0}", ("oncontainerchanged",), (PLAYER, ANY), "Take {0} from {1}")
READING = EventKind("read", "Read {0}", ("onread",))
ACTIVATION = EventKind("use", "Use {0}", ("onactivate",), (PLAYER,), "{1} uses {0}")
LOOTING = EventKind(
    "loot", "Take from {0}", ("onitemremoved",), (ANY, 1, None, PLAYER), "Take {1} from {0}", False, False
)
RECEIVING = EventKind("give", "Give to {0}", ("onitemadded",), (ANY, 1, None, PLAYER), "Give {1} to {0}")
APPEARING = EventKind("place", "Place {0}", ("oninit",))

_ALL = (
    *(DEATH, PICKUP, READING, ACTIVATION, LOOTING, RECEIVING, APPEARING),
    EventKind("enter", "Go to {0}", ("ontriggerenter", "ontrigger"), (PLAYER,), "{1} gets to {0}"),
    EventKind("leave", "Leave {0}", ("ontriggerleave",), (PLAYER,), "{1} leaves {0}"),
    EventKind("near", "Come near {0}", ("oncellattach", "oncellload", "onload", "onattachedtocell")),
    EventKind("away", "Go far from {0}", ("onunload", "oncelldetach", "ondetachedfromcell")),
    EventKind("hit", "Hit {0}", ("onhit",), (PLAYER, ANY, None, False, False, False, False), "Hit {0} ({1})"),
    EventKind("fight", "Fight {0}", ("oncombatstatechanged",), (PLAYER, 1)),
    EventKind("defeat", "Bring down {0}", ("onenterbleedout",)),
    EventKind("open", "Open {0}", ("onopen",), (PLAYER,)),
    EventKind("close", "Close {0}", ("onclose",), (PLAYER,)),
    EventKind("equip", "Equip {0}", ("onequipped",), (PLAYER,)),
    EventKind("unequip", "Put away {0}", ("onunequipped",), (PLAYER,)),
    EventKind("cast", "Cast {0}", ("oneffectstart",), (PLAYER, PLAYER)),
    EventKind("end", "Let {0} wear off", ("oneffectfinish",), (PLAYER, PLAYER)),
    EventKind("travel", "Travel with {0}", ("onlocationchange",), (ANY, ANY), "Travel to {1} with {0}"),
    EventKind("load", "Load a saved game", ("onplayerloadgame",)),
    EventKind("wait", "Wait a moment: {0}", ("onupdate",), is_timer=True),
    EventKind("hours", "Wait some hours: {0}", ("onupdategametime",), is_timer=True),
    EventKind("wait", "Wait a moment: {0}", ("ontimer",), (ANY,), "Wait a moment: {0}, timer {1}", is_timer=True),
    EventKind("hours", "Wait some hours: {0}", ("ontimergametime",), (ANY,), "Wait some hours: {0}, timer {1}", True),
)
BY_EVENT = {event: event_kind for event_kind in _ALL for event in event_kind.events}

# Where the object is the player.
OWN_LABELS = {
    "travel": ("Travel", "Travel to {1}"),
    "give": ("Get something", "Get {1}"),
    "loot": ("Lose something", "Part with {1}"),
    "hit": ("Get hit", "Get hit ({1})"),
    "kill": ("Die", "Be killed by {1}"),
    "defeat": ("Be brought down", ""),
}
# The story sends these itself, or they come only from menus that it does not have.
NOT_OFFERED = frozenset(
    """onbeginstate onendstate onquestinit onaliasinit onquestshutdown onaliasshutdown onstageset onreset
    onstoryscript""".split()  # noqa: SIM905
)
