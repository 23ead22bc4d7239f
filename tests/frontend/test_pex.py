import random
import struct

import pytest
from mutate import mutations
from random_scripts import random_script

from pexgraph.backend.pex import write_pex
from pexgraph.frontend.pex import read_pex
from pexgraph.middle.bytecode import opcodes
from pexgraph.middle.bytecode import script as model
from pexgraph.middle.bytecode.games import FALLOUT4, GAMES, SKYRIM, STARFIELD
from pexgraph.middle.bytecode.values import NONE, SELF, literal, name
from pexgraph.middle.diagnostics import PexgraphError

STRINGS = ["Door", "", "Open", "hidden", "count", "Int", "Size", "self", "hi", "Pair", "Lock"]
DOOR, EMPTY, OPEN, HIDDEN, COUNT, INT, SIZE, SELF_, HI, PAIR, LOCK = range(len(STRINGS))


def by_hand(game, code=None):
    """A file made with `struct` alone, so that the reader and writer cannot share a mistake."""
    order = ">" if game is SKYRIM else "<"

    def pack(form, *values):
        return struct.pack(order + form, *values)

    def later(form, *values):
        return b"" if game is SKYRIM else pack(form, *values)

    def inline(*strings):
        return b"".join(pack("H", len(string)) + string.encode() for string in strings)

    minor, game_id = {SKYRIM: (2, 1), FALLOUT4: (9, 2), STARFIELD: (12, 4)}[game]
    data = pack("IBBHQ", 0xFA57C0DE, 3, minor, game_id, 1000) + inline("Door.psc", "me", "pc")
    data += pack("H", len(STRINGS)) + inline(*STRINGS)
    data += pack("BQH", 1, 900, 1) + pack("HHHBHHH", DOOR, EMPTY, OPEN, 0, 2, 7, 8)
    data += later("HHHHIHH", 1, DOOR, PAIR, HI, 8, 1, SIZE) + later("HHHHH", 1, DOOR, PAIR, 1, COUNT)
    data += pack("HHB", 1, HIDDEN, 5)
    body = pack("HH", EMPTY, HI) + later("B", 1) + pack("IH", 32, EMPTY)
    body += later("HHH", 1, PAIR, 1) + later("HHIBBH", COUNT, INT, 2, 0, 1, HI)
    body += pack("HHHIBi", 1, COUNT, INT, 4, 3, -2) + later("B", 0)
    body += pack("HH", 1, LOCK) if game is STARFIELD else b""
    body += pack("HHHHIBH", 1, SIZE, INT, HI, 1, 7, COUNT)
    body += pack("HHHH", 1, EMPTY, 1, OPEN) + pack("HHIB", INT, HI, 3, 1) + pack("HHHHH", 1, SIZE, INT, 0, 2)
    call = pack("BBHBHBH", 0x17, 1, OPEN, 1, SELF_, 1, COUNT) + pack("BiBfBHB", 3, 3, 4, 1.5, 2, HI, 0)
    body += call + (code or pack("BBBBi", 0x15, 5, 1, 3, -1))
    return data + pack("HHI", 1, DOOR, len(body) + 4) + body


def expected_script(game):
    call = (name("Open"), SELF, name("count"), literal(1.5), literal("hi"), NONE)
    code = [
        model.Instruction(opcodes.CALLMETHOD, call, 7),
        model.Instruction(opcodes.JMPT, (literal(True), literal(-1)), 8),
    ]
    function = model.Function("Open", "Int", [model.TypedName("Size", "Int")], [], code, model.GLOBAL, 3, "hi")
    item = model.ScriptObject("Door", states=[model.State("", [function])], user_flags=32, doc="hi")
    item.variables = [model.Variable("count", "Int", literal(-2), 4)]
    item.properties = [model.Property("Size", "Int", 7, "count", user_flags=1, doc="hi")]
    item.guards = ["Lock"] if game is STARFIELD else []
    debug = model.DebugInfo(900)
    if game is not SKYRIM:
        item.const, item.structs = 1, [model.Struct("Pair", [model.Variable("count", "Int", NONE, 2, 1, "hi")])]
        debug.groups = [model.PropertyGroup("Door", "Pair", ["Size"], 8, "hi")]
        debug.struct_orders = [model.StructOrder("Door", "Pair", ["count"])]
    return model.Script(game, game.version, [item], "Door.psc", 1000, "me", "pc", [("hidden", 5)], debug)


@pytest.mark.parametrize("game", [SKYRIM, FALLOUT4, STARFIELD], ids=lambda game: game.name)
def test_a_file_made_by_hand(game):
    script, expected = read_pex(by_hand(game)), expected_script(game)
    expected.layout = script.layout
    assert script == expected
    assert script.layout.sizes == ["inclusive"]
    assert write_pex(expected) == by_hand(game)


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_random_scripts_round_trip_with_every_opcode(game):
    seen = set()
    for seed in range(25):
        script = random_script(random.Random(seed), game)
        assert read_pex(write_pex(script)) == script
        seen |= {instruction.op.code for _, function in script.functions() for instruction in function.code}
    assert seen == set(range(game.last_opcode + 1))


def test_opcodes_have_their_numbers_and_operand_counts():
    assert (
        "".join(str(len(op.slots)) for op in opcodes.OPCODES) == "033333333322222333331223231333223344313355331316001"
    )
    assert [op.code for op in opcodes.OPCODES if op.rest] == [0x17, 0x18, 0x19, 0x30, 0x31, 0x32]


GOOD = by_hand(SKYRIM)
LAST = len(GOOD) - 8  # where the second instruction starts


@pytest.mark.parametrize(
    ("data", "code", "offset"),
    [
        (b"Scriptname Door", "PEX_BAD_MAGIC", 0),
        (GOOD[:4] + b"\x09" + GOOD[5:], "PEX_UNKNOWN_GAME", 4),
        (GOOD[:7] + b"\x02" + GOOD[8:], "PEX_UNKNOWN_GAME", 6),
        (by_hand(SKYRIM, b"\x24"), "PEX_BAD_OPCODE", LAST),
        (by_hand(SKYRIM, b"\x1a\x06"), "PEX_BAD_VALUE", LAST + 1),
        (by_hand(SKYRIM, b"\x1a\x02\x00\x0b"), "PEX_BAD_STRING", LAST + 1),
        (by_hand(SKYRIM, b"\x18\0\0\x03\xff\xff\xff\xff"), "PEX_BAD_VALUE", LAST + 3),
        (by_hand(SKYRIM, b"\x18\0\0\x03\x7f\xff\xff\xff"), "PEX_CUT_OFF", LAST + 8),
        (by_hand(SKYRIM, b"\x14\x03\0\0\0\x02"), "PEX_BAD_JUMP", LAST),
        (by_hand(SKYRIM, b"\x14\x03\xff\xff\xff\xfe"), "PEX_BAD_JUMP", LAST),
        (by_hand(SKYRIM, b"\x14\0"), "PEX_BAD_JUMP", LAST),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_has_a_code_and_an_offset(data, code, offset):
    with pytest.raises(PexgraphError) as caught:
        read_pex(data, "Door.pex")
    assert [(fault.code, fault.place.offset) for fault in caught.value.diagnostics] == [(code, offset)]


def test_a_file_cut_off_anywhere_says_so():
    data = by_hand(STARFIELD)
    for length in range(len(data)):
        with pytest.raises(PexgraphError, match=f"byte {length} .*PEX_CUT_OFF"):
            read_pex(data[:length])


def test_what_a_file_cannot_hold_is_refused():
    too_long, too_early, unspellable = (expected_script(game) for game in (SKYRIM, FALLOUT4, SKYRIM))
    too_long.objects[0].doc = "x" * 65_536
    too_early.game = SKYRIM
    unspellable.user, unspellable.encoding = "Я", "cp1252"
    for script, code in (too_long, "PEX_LIMIT"), (too_early, "PEX_WRONG_GAME"), (unspellable, "TEXT_ENCODING"):
        with pytest.raises(PexgraphError, match=code):
            write_pex(script)


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_whatever_reads_writes_back_the_same(game):
    rng, accepted = random.Random(game.id), 0
    for _ in range(6):
        for data in mutations(write_pex(random_script(rng, game)), rng, 50):
            try:
                script = read_pex(data)
            except PexgraphError:
                continue
            assert write_pex(script) == data
            accepted += 1
    assert accepted > 20
