"""What differs between the games' PEX files. Code that handles one asks for a feature, never for a version."""

from dataclasses import dataclass

MAX_BUTTONS = 10  # of a message, in every game's editor


@dataclass(frozen=True, slots=True)
class Game:
    name: str
    title: str
    master: str  # the plugin that is the game itself
    id: int
    version: tuple[int, int]
    byte_order: str
    last_opcode: int
    has_structs: bool = True  # and with them const flags, property groups and struct orders
    has_guards: bool = False
    has_state_trailer: bool = False  # one more u16 after the states
    defines_state_functions: bool = False  # every script has its own GetState and GotoState
    has_fixed_arrays: bool = False  # a new array's size is a constant, and not 0


SKYRIM = Game(
    "skyrim",
    "Skyrim",
    "Skyrim.esm",
    1,
    (3, 2),
    ">",
    0x23,
    has_structs=False,
    defines_state_functions=True,
    has_fixed_arrays=True,
)
FALLOUT4 = Game("fallout4", "Fallout 4", "Fallout4.esm", 2, (3, 9), "<", 0x2E)
# Unverified: no sample of a Fallout 76 file was available.
FALLOUT76 = Game("fallout76", "Fallout 76", "SeventySix.esm", 3, (3, 15), "<", 0x2F, has_state_trailer=True)
STARFIELD = Game("starfield", "Starfield", "Starfield.esm", 4, (3, 12), "<", 0x32, has_guards=True)

GAMES = {game.name: game for game in (SKYRIM, FALLOUT4, FALLOUT76, STARFIELD)}
