"""The one opcode table. It drives the PEX reader and writer, both text forms, lifting and the checks."""

from dataclasses import dataclass, field
from enum import Enum

PEX_PREFIX = "pex:"  # of an opcode's name in a graph


class Role(Enum):
    """What an operand is for."""

    DEST = "a variable to write"
    NAME = "a name"  # of a function, script, property, struct member or type; not a variable
    REF = "an object, array or struct"
    INT = "an int"
    FLOAT = "a float"
    STRING = "a string"
    ANY = "a value"
    LABEL = "a label"  # an int: the distance from the jump itself


@dataclass(eq=False, slots=True, repr=False)
class Opcode:
    code: int
    name: str
    mnemonic: str  # in Bethesda's and Caprica's assembly
    champollion: str  # in Champollion's
    slots: tuple[str, ...]  # the fixed operands' keys in a graph instruction's `args`
    roles: tuple[Role, ...]
    rest: str | None  # the key of the variadic operands, if there are any
    graph_op: str = field(init=False)  # its name in a graph
    dest: int | None = field(init=False)  # the position of the operand that is written
    names: tuple[int, ...] = field(init=False)  # the positions of those that are a Role.NAME, once `dest` is taken out
    callee_at: int = field(init=False)  # of a call or a property's access: the position of the name that it calls
    is_jump: bool = field(init=False)  # the last operand is the distance

    def __post_init__(self) -> None:
        self.graph_op = PEX_PREFIX + self.name
        self.dest = self.roles.index(Role.DEST) if Role.DEST in self.roles else None
        read = [role for role in self.roles if role is not Role.DEST]
        self.names = tuple(at for at, role in enumerate(read) if role is Role.NAME)
        self.callee_at = self.slots.index("function") if "function" in self.slots else 0
        self.is_jump = Role.LABEL in self.roles

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[object, tuple[int]]:
        # Opcodes are compared by identity, which must survive the trip to a worker process.
        return _by_code, (self.code,)


OPCODES: list[Opcode] = []


def _by_code(code: int) -> Opcode:
    return OPCODES[code]


def _define(name: str, mnemonic: str, operands: str = "", champollion: str = "", rest: str | None = None) -> Opcode:
    pairs = [operand.partition(":") for operand in operands.split()]
    slots = tuple(slot for slot, _, _ in pairs)
    roles = tuple(Role.DEST if slot == "dest" else Role[role.upper() or "ANY"] for slot, _, role in pairs)
    OPCODES.append(Opcode(len(OPCODES), name, mnemonic, champollion or name.replace("-", "_"), slots, roles, rest))
    return OPCODES[-1]


_INTS = "dest a:int b:int"
_FLOATS = "dest a:float b:float"
_FIND = "array:ref dest value start:int"
_FIND_STRUCT = "array:ref dest member:string value start:int"

NOP = _define("nop", "NOOP")
IADD = _define("iadd", "IADD", _INTS)
FADD = _define("fadd", "FADD", _FLOATS)
ISUB = _define("isub", "ISUBTRACT", _INTS)
FSUB = _define("fsub", "FSUBTRACT", _FLOATS)
IMUL = _define("imul", "IMULTIPLY", _INTS)
FMUL = _define("fmul", "FMULTIPLY", _FLOATS)
IDIV = _define("idiv", "IDIVIDE", _INTS)
FDIV = _define("fdiv", "FDIVIDE", _FLOATS)
IMOD = _define("imod", "IMOD", _INTS)
NOT = _define("not", "NOT", "dest value")
INEG = _define("ineg", "INEGATE", "dest value:int")
FNEG = _define("fneg", "FNEGATE", "dest value:float")
ASSIGN = _define("assign", "ASSIGN", "dest value")
CAST = _define("cast", "CAST", "dest value")
CMP_EQ = _define("cmp-eq", "COMPAREEQ", "dest a b")
CMP_LT = _define("cmp-lt", "COMPARELT", "dest a b")
CMP_LE = _define("cmp-le", "COMPARELTE", "dest a b", "cmp_lte")
CMP_GT = _define("cmp-gt", "COMPAREGT", "dest a b")
CMP_GE = _define("cmp-ge", "COMPAREGTE", "dest a b", "comp_gte")
JMP = _define("jmp", "JUMP", "to:label")
JMPT = _define("jmpt", "JUMPT", "value to:label")
JMPF = _define("jmpf", "JUMPF", "value to:label")
CALLMETHOD = _define("callmethod", "CALLMETHOD", "function:name object:ref dest", rest="args")
CALLPARENT = _define("callparent", "CALLPARENT", "function:name dest", rest="args")
CALLSTATIC = _define("callstatic", "CALLSTATIC", "script:name function:name dest", rest="args")
RETURN = _define("return", "RETURN", "value")
STRCAT = _define("strcat", "STRCAT", "dest a:string b:string")
PROPGET = _define("propget", "PROPGET", "property:name object:ref dest")
PROPSET = _define("propset", "PROPSET", "property:name object:ref value")
ARRAY_CREATE = _define("array-create", "ARRAYCREATE", "dest size:int")
ARRAY_LENGTH = _define("array-length", "ARRAYLENGTH", "dest array:ref")
ARRAY_GET = _define("array-getelement", "ARRAYGETELEMENT", "dest array:ref index:int", "array_getlement")
ARRAY_SET = _define("array-setelement", "ARRAYSETELEMENT", "array:ref index:int value")
ARRAY_FIND = _define("array-findelement", "ARRAYFINDELEMENT", _FIND)
ARRAY_RFIND = _define("array-rfindelement", "ARRAYRFINDELEMENT", _FIND)
IS = _define("is", "IS", "dest value class:name")
STRUCT_CREATE = _define("struct-create", "STRUCTCREATE", "dest")
STRUCT_GET = _define("struct-get", "STRUCTGET", "dest struct:ref member:name")
STRUCT_SET = _define("struct-set", "STRUCTSET", "struct:ref member:name value")
ARRAY_FIND_STRUCT = _define("array-findstruct", "ARRAYFINDSTRUCT", _FIND_STRUCT)
ARRAY_RFIND_STRUCT = _define("array-rfindstruct", "ARRAYRFINDSTRUCT", _FIND_STRUCT)
ARRAY_ADD = _define("array-add", "ARRAYADDELEMENTS", "array:ref value count:int")
ARRAY_INSERT = _define("array-insert", "ARRAYINSERTELEMENT", "array:ref value index:int")
ARRAY_REMOVE_LAST = _define("array-removelast", "ARRAYREMOVELASTELEMENT", "array:ref")
ARRAY_REMOVE = _define("array-remove", "ARRAYREMOVEELEMENTS", "array:ref index:int count:int")
ARRAY_CLEAR = _define("array-clear", "ARRAYCLEARELEMENTS", "array:ref")
ARRAY_MATCH_STRUCTS = _define("array-getallmatchingstructs", "ARRAYGETALLMATCHINGSTRUCTS", f"{_FIND_STRUCT} end:int")
LOCK_GUARDS = _define("lock-guards", "LOCKGUARDS", rest="guards")
UNLOCK_GUARDS = _define("unlock-guards", "UNLOCKGUARDS", rest="guards")
TRY_LOCK_GUARDS = _define("try-lock-guards", "TRYLOCKGUARDS", "dest", rest="guards")

BY_GRAPH_OP = {opcode.graph_op: opcode for opcode in OPCODES}
COMPARISONS = frozenset({CMP_EQ, CMP_LT, CMP_LE, CMP_GT, CMP_GE})
CALLS = frozenset({CALLMETHOD, CALLPARENT, CALLSTATIC})
