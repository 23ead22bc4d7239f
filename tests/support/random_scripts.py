"""Seeded scripts that use everything a PEX file can hold, sensible or not."""

from pexgraph.backend.pex import write_pex
from pexgraph.frontend.pex import read_pex
from pexgraph.middle import text
from pexgraph.middle.bytecode import script as model
from pexgraph.middle.bytecode.opcodes import OPCODES, Role
from pexgraph.middle.bytecode.values import BOOL, FLOAT, INT, INT_MAX, INT_MIN, NAME, NONE, STRING, Value

_NAMES = ["count", "Target", "::temp0", "::temp1", "::NoneVar", "::Gold_var", "OnInit", "Mod:Util", "a_b", "x1"]
_AWKWARD_NAMES = [
    *("none", "True", "const", "auto", "static", "self", "::State", "label0", "label0:", "aux", "..", "1st", ""),
    *("two words", "a/b", "a.b", "a@b", "a#b", "100%", "semi;colon", 'q"', "`", "back\\", "名前", "Ünï", "a\nb"),
    text.decode(b"n\xe9", "utf-8"),
]
_TYPES = ["Int", "int", "Float", "Bool", "String", "None", "Actor", "Int[]", "Var", "Mod:Util#Point"]
_STRINGS = [
    *("", "Hello", "hello", "count", " padded ", 'say "hi"', "C:\\new\\", "a\nb\tc", "a\r\nb", "\0\x1a\x7f"),
    *("; not a comment", ";@line 3", "{x} %d", "Привет", "“你好” 🙂", "\u2028\x85\ufeff", "\\u{41}", "</script>"),
    *(text.decode(raw, "utf-8") for raw in (b"caf\xe9", b"\xff\xfe", b"\xed\xa0\x80", b"\xf4\x8f\xba\x80")),
]
# Zeros, 1, 0.1, -2.5, 2**24, the smallest and largest, infinities and NaNs.
_FLOAT_BITS = [0, 0x80000000, 0x3F800000, 0x3DCCCCCD, 0xC0200000, 0x4B800000, 1, 0x7F7FFFFF]
_FLOAT_BITS += [0x7F800000, 0xFF800000, 0x7FC00000, 0x7F800001, 0xFFC12345]


def random_script(rng, game):
    """A script as `read_pex` gives it. No two things of one kind in one scope share a name."""
    script = _Maker(rng, game).script()
    script = read_pex(write_pex(script))
    if rng.random() < 0.7:
        _disturb_layout(rng, script)
    return read_pex(write_pex(script))


class _Maker:
    def __init__(self, rng, game):
        self.rng, self.game = rng, game

    def name(self):
        return self.rng.choice(_AWKWARD_NAMES if self.rng.random() < 0.15 else _NAMES)

    def names(self, most):
        drawn = [self.name() for _ in range(self.rng.randint(0, most))]
        return list({name.lower(): name for name in drawn}.values())

    def type(self):
        return self.name() if self.rng.random() < 0.05 else self.rng.choice(_TYPES)

    def string(self):
        return self.rng.choice(_STRINGS)

    def user_flags(self):
        return self.rng.choice((0, 0, 0, 1, 2, 0xFFFFFFFF))

    def const(self):
        return self.rng.choice((0, 0, 0, 1, 7)) if self.game.has_structs else 0

    def value(self):
        rng = self.rng
        return rng.choice(
            (
                NONE,
                Value(NAME, self.name()),
                Value(NAME, self.name()),
                Value(STRING, self.string()),
                Value(INT, rng.choice((0, 1, -1, 42, INT_MIN, INT_MAX))),
                Value(FLOAT, rng.choice((*_FLOAT_BITS, rng.getrandbits(32)))),
                Value(BOOL, rng.choice((0, 1, 0, 1, 2, 255))),
            )
        )

    def instruction(self, index, count):
        rng = self.rng
        is_jump = rng.random() < 0.25
        op = rng.choice([op for op in OPCODES[: self.game.last_opcode + 1] if op.is_jump == is_jump])
        args = []
        for role in op.roles:
            if role is Role.LABEL:
                args.append(Value(INT, rng.randint(0, count) - index))
            elif role in (Role.DEST, Role.NAME, Role.REF) and rng.random() < 0.9:
                args.append(Value(NAME, self.name()))
            else:
                args.append(self.value())
        args += [self.value() for _ in range(rng.randint(0, 3) if op.rest else 0)]
        return model.Instruction(op, tuple(args), rng.choice((0, index + 1, index + 1, model.U16_MAX)))

    def function(self, name):
        rng = self.rng
        flags = rng.choice((0, 0, 0, 0, model.GLOBAL, model.NATIVE, model.GLOBAL | model.NATIVE, 0x84))
        declared = [model.TypedName(local, self.type()) for local in self.names(6)]
        split = rng.randint(0, len(declared))
        count = 0 if flags & model.NATIVE and rng.random() < 0.8 else rng.choice((0, 1, 3, 8, 20))
        code = [self.instruction(index, count) for index in range(count)]
        if rng.random() < 0.15:
            code = [instruction._replace(line=None) for instruction in code]
        params, local_names = declared[:split], declared[split:]
        return model.Function(name, self.type(), params, local_names, code, flags, self.user_flags(), self.string())

    def variables(self, have_docs):
        return [
            model.Variable(name, self.type(), self.value(), self.user_flags(), self.const(), self.string() * have_docs)
            for name in self.names(4)
        ]

    def property(self, name):
        flags = self.rng.choice((0, 1, 2, 3, 7, 7, 7, 4, 5, 0x43, 0x87))
        prop = model.Property(name, self.type(), flags, user_flags=self.user_flags(), doc=self.string())
        if flags & model.AUTO:
            prop.auto_var = self.name()
        else:
            prop.getter = self.function("get") if flags & model.READABLE else None
            prop.setter = self.function("set") if flags & model.WRITABLE else None
        return prop

    def script_object(self, name):
        rng = self.rng
        item = model.ScriptObject(name, rng.choice(("", "Quest", self.name())), rng.choice(("", self.name())))
        item.user_flags, item.const, item.doc = self.user_flags(), self.const(), self.string()
        if self.game.has_structs:
            item.structs = [model.Struct(struct, self.variables(True)) for struct in self.names(2)]
        item.variables = self.variables(False)
        item.guards = self.names(2) if self.game.has_guards else []
        item.properties = [self.property(prop) for prop in self.names(3)]
        for state in dict.fromkeys(["", *self.names(2)]):
            item.states.append(model.State(state, [self.function(function) for function in self.names(3)]))
        rng.shuffle(item.states)
        return item

    def debug_info(self, objects):
        rng = self.rng
        debug = model.DebugInfo(rng.choice((0, 1_700_000_000, 2**64 - 1)))
        for item in objects if self.game.has_structs else []:
            for name in self.names(2):
                owner = rng.choice((item.name, item.name, item.name.lower(), self.name()))
                debug.groups.append(model.PropertyGroup(owner, name, self.names(3), self.user_flags(), self.string()))
            for struct in item.structs:
                members = [member.name for member in struct.members]
                debug.struct_orders.append(model.StructOrder(item.name, struct.name, members[:: rng.choice((1, -1))]))
        return debug

    def script(self):
        rng, game = self.rng, self.game
        names = self.names(3) if rng.random() < 0.1 else [self.name()]
        script = model.Script(game, rng.choice((game.version, game.version, (3, 1))))
        script.objects = [self.script_object(name) for name in names]
        script.source, script.user, script.computer = self.string(), self.string(), self.string()
        script.compiled = rng.choice((0, 1_700_000_001, 2**64 - 1))
        script.user_flags = [(name, rng.choice((0, 1, 5, 255))) for name in self.names(3)]
        script.debug = self.debug_info(script.objects) if rng.random() < 0.8 else None
        return script


def _disturb_layout(rng, script):
    layout = script.layout
    used = list(layout.strings)
    repeated = rng.sample(used, min(len(used), rng.choice((0, 0, 2))))
    layout.strings += repeated + [f"unused {number}" for number in range(rng.choice((0, 2)))]
    rng.shuffle(layout.strings)
    for string in repeated:
        positions = [index for index, other in enumerate(layout.strings) if other == string]
        layout.repeats[string] = rng.choices(positions, k=20)
    layout.sizes = [rng.choice(("inclusive", "exclusive", 0, 0xFFFFFFFF)) for _ in script.objects]
    layout.state_trailers = [rng.choice((0, 3)) for _ in layout.state_trailers]
    layout.trailing = rng.choice(("", "", "00", "c0ffee"))
    if script.debug:
        layout.debug_marker = rng.choice((1, 1, 2))
        _disturb_debug_entries(rng, script)
    layout.unused = list(range(len(layout.strings)))  # so that the writer drops none


def _disturb_debug_entries(rng, script):
    entries = script.layout.debug_entries
    functions = dict(script.functions())
    for entry in entries:
        code = functions[entry.site].code
        oddity = rng.choice(("surplus", "short", "case", None, None, None))
        if oddity == "case":
            entry.site = entry.site._replace(name=entry.site.name.upper())
        elif oddity == "surplus":
            entry.surplus, entry.instructions = [7, 8], len(code)
        elif oddity == "short" and code:
            code[-1], entry.instructions = code[-1]._replace(line=None), len(code)
    if rng.random() < 0.3:
        entries.append(model.DebugEntry(model.Site(script.name, "", "Gone", rng.choice((0, 1, 9))), [1, 2, 3]))
    if entries and rng.random() < 0.1:
        entries.append(model.DebugEntry(entries[0].site, [4]))
    rng.shuffle(entries)
