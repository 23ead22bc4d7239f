"""A function's body as source. Lines of code and of source are separated by `; `."""

import re

import pytest
from assembling import function, script

from pexgraph import write_psc
from pexgraph.middle.bytecode import opcodes as ops
from pexgraph.middle.bytecode.games import STARFIELD
from pexgraph.middle.bytecode.script import Instruction
from pexgraph.middle.bytecode.values import literal, name

PARAMS = "i Int, j Int, f Float, b Bool, c Bool, s String, a Int[], who Actor, kid Child, far Stranger"
TYPES = {"I": "Int", "J": "Int", "F": "Float", "G": "Float", "B": "Bool", "C": "Bool", "S": "String", "T": "String"}
TYPES |= {"R": "ObjectReference", "A": "Actor", "P": "Base", "K": "Child", "O": "ScriptObject"}
DECLARATIONS = """.variableTable\n.variable count Int\n.endVariable\n.variable ::Size_var Int\n.endVariable
    .endVariableTable\n.guardTable\n.guard G\n.guard H\n.endGuardTable\n.propertyTable\n.property Size Int auto
    .autoVar ::Size_var\n.endProperty\n.endPropertyTable"""


def made(code, variables="", returns="None"):
    """`$I` is a temporary Int, and so on; `_` takes no result."""
    code = re.sub(r" _\b", " ::NoneVar", re.sub(r"\$(\w)", r"::temp\1", re.sub(r"\s*\n\s*", "; ", code)))
    declared = ", ".join([*(f"::temp{key} {kind}" for key, kind in TYPES.items()), "::NoneVar None", variables])
    return script(
        "Door Quest", function("Run", code, returns, PARAMS, declared), game=STARFIELD, declarations=DECLARATIONS
    )


def body(made_script, warnings=None):
    text = write_psc(made_script, [script("Child Base")], warnings).decode()
    lines = text.partition("Stranger far)\n")[2].partition("EndFunction")[0].splitlines()
    return "; ".join(line.strip() for line in lines)


@pytest.mark.parametrize(
    ("code", "source"),
    [
        ("IADD $I i j; IMULTIPLY $J $I 2; ASSIGN count $J", "count = (i + j) * 2"),
        ("ISUBTRACT $I j 1; ISUBTRACT $I count $I; ASSIGN i $I", "i = count - (j - 1)"),
        ("IADD $I i -1; ASSIGN i $I", "i += -1"),
        ("INEGATE $I -1; ASSIGN i $I", "i = -(-1)"),
        ("COMPAREEQ $B i j; NOT $B $B; NOT $C $B; ASSIGN b $C", "b = !(i != j)"),
        ("ASSIGN $I j; ARRAYSETELEMENT a i $I", "a[i] = j"),
        ("ARRAYFINDELEMENT a i j 0; ARRAYFINDELEMENT a i j 2", "i = a.Find(j); i = a.Find(j, 2)"),
        ("ASSIGN i ::Size_var; PROPGET Depth self j; PROPGET count self j", "i = Size; j = Depth; j = self.count"),
        (
            "CALLSTATIC game GetForm $A 20; CALLSTATIC door Go _; CALLPARENT Go _",
            "Game.GetForm(0x00000014); Go(); parent.Go()",
        ),
        ("CALLMETHOD Go self _; RETURN _", "Return Go()"),
        (
            "ASSIGN f 0.00001; ASSIGN f 1e20; ASSIGN i -2147483648",
            "f = 0.00001; f = 100000000000000000000.0; i = 0x80000000",
        ),
        (r'ASSIGN s "a\"\\\n\t{;}"', r's = "a\"\\\n\t{;}"'),
        # Casts that the compiler adds
        ("CAST $R who; CAST $F i; CAST $P kid; CALLMETHOD Go self _ $R $F $P", "Go(who, i, kid)"),
        ('CAST $S self; STRCAT $S "Door " $S; CAST $T i; STRCAT s $S $T', 's = "Door " + self + i'),
        ("CAST $A None; COMPAREEQ b who $A", "b = who == None"),
        (
            "CALLMETHOD A self $I; CALLMETHOD B self $J; CAST $F $I; CAST $G $J; CALLMETHOD Go self _ $F $G",
            "Go(A(), B())",
        ),
        ("CALLMETHOD B self $J; CAST $P ::Near_var; CALLMETHOD Go self _ $P $J", "Go(Near, B())"),
        # Casts that it would not add
        ("CALLMETHOD B self $J; CAST $P far; CALLMETHOD Go self _ $P $J", "Go(far as Base, B())"),
        ("FDIVIDE f 1 2", "f = (1 as Float) / 2"),
        (
            "CAST $P far; CAST $I f; CAST $A self; CALLMETHOD Go self _ $P $I $A",
            "Go(far as Base, f as Int, self as Actor)",
        ),
        ("CAST $F i; CAST $G j; FDIVIDE f $F $G", "f = (i as Float) / j"),
        ("CAST $S i; CAST $T j; STRCAT s $S $T", "s = (i as String) + j"),
        ("CAST $B s; COMPAREEQ b $B c", "b = (s as Bool) == c"),
        ("CAST $R who; CALLMETHOD Go $R _", "(who as ObjectReference).Go()"),
        # The order of calls and reads
        ("CALLMETHOD A self $I; CALLMETHOD B self $J; IADD i $J $I", "Int tempI = A(); i = B() + tempI"),
        ("ASSIGN $I count; CALLMETHOD B self $J; IADD i $I $J", "i = (count as Int) + B()"),
        ("CALLMETHOD A self $I; IADD i $I $I", "Int tempI = A(); i = tempI + tempI"),
        ("CALLMETHOD A self $I; CALLMETHOD B self $A; CALLMETHOD Go $A _ $I", "Int tempI = A(); B().Go(tempI)"),
        # Flow
        (
            """CAST $B b; JUMPF $B one; CAST $B who; one:; CAST $C $B; JUMPT $C two; COMPARELT $B i j; CAST $C $B
            two:; JUMPF $C out; RETURN None; JUMP out; out:""",
            "If (b && who) || i < j; Return; EndIf",
        ),
        (
            "CALLMETHOD A self $I; CAST $B b; JUMPT $B got; CAST $B c; got:; CALLMETHOD Go self _ $I $B",
            "Go(A(), b || c)",
        ),
        (
            "JUMPF b two; RETURN None; JUMP out; two:; JUMPF c three; JUMP out; three:; ASSIGN i 3; out:",
            "If b; Return; ElseIf c; Else; i = 3; EndIf",
        ),
        ("top:; JUMPF b out; JUMPF c top; ASSIGN i 1; JUMP top; out:", "While b; If c; i = 1; EndIf; EndWhile"),
        ("JUMPF b no; JUMPF c no; ASSIGN i 1; JUMP out; no:; ASSIGN i 2; out:", "If b && c; i = 1; Else; i = 2; EndIf"),
        ("top:; IADD i i 1; JUMPT b top; ASSIGN j 1", "While True; i += 1; If !b; j = 1; Return; EndIf; EndWhile"),
        (
            "JUMPF c out; top:; IADD i i 1; JUMPT b top; out:; ASSIGN j 1",
            "If c; i += 1; While b; i += 1; EndWhile; EndIf; j = 1",
        ),
        ("top:; JUMP top", "While True; EndWhile"),
        ("RETURN None; ASSIGN i 1", "Return; i = 1"),
        (
            "JUMP out; ASSIGN i 1; out:; ASSIGN j 2",
            "j = 2; ; The bytecode also has this, which nothing reaches:; ; i = 1",
        ),
        # Guards
        (
            """LOCKGUARDS G; LOCKGUARDS H; JUMPF b no; UNLOCKGUARDS H; UNLOCKGUARDS G; RETURN None; JUMP no; no:
            UNLOCKGUARDS H; UNLOCKGUARDS G; ASSIGN i 1""",
            "LockGuard G; LockGuard H; If b; Return; EndIf; EndLockGuard; EndLockGuard; i = 1",
        ),
        (
            "LOCKGUARDS G H; CALLMETHOD A self $I; UNLOCKGUARDS G H; RETURN $I; UNLOCKGUARDS G H",
            "LockGuard G, H; Return A(); EndLockGuard",
        ),
        # Custom events
        ('CAST $O kid; CALLMETHOD RegisterForCustomEvent self _ $O "base_Rang"', 'RegisterForCustomEvent(kid, "Rang")'),
    ],
)
def test_a_body(code, source):
    warnings = []
    assert (body(made(code), warnings), warnings) == (source, [])


def on_lines(made_script, *lines):
    ((_, run),) = made_script.functions()
    run.code = [instruction._replace(line=line) for instruction, line in zip(run.code, lines, strict=True)]
    return made_script


def test_lines_show_what_was_one_statement():
    capricas = "CALLMETHOD A self $I; CALLMETHOD B self $A; CALLMETHOD Go $A _ $I"
    assert body(on_lines(made(capricas), 4, 4, 4)) == "B().Go(A())"
    optimised = "CALLMETHOD A self b; JUMPT b out; CALLMETHOD B self b; out:"
    assert body(on_lines(made(optimised), 4, 4, 4)) == "b = A() || B()"
    assert body(on_lines(made(optimised), 4, 5, 6)) == "b = A(); If !b; b = B(); EndIf"
    reads_itself = optimised.replace("B self b", "B self b b")
    assert body(on_lines(made(reads_itself), 4, 4, 4)) == "b = A(); If !b; b = B(b); EndIf"


@pytest.mark.parametrize(
    ("code", "variables", "source"),
    [
        (
            "JUMPF b no; ASSIGN n 1; JUMP out; no:; ASSIGN ::mangled_n_0 2; out:",
            "n Int, ::mangled_n_0 Int, idle Float",
            "Float idle; If b; Int n = 1; Else; Int n = 2; EndIf",
        ),
        (
            "ASSIGN n 1; JUMPF b out; ASSIGN ::mangled_n_0 n; out:",
            "n Int, ::mangled_n_0 Int",
            "Int n = 1; If b; Int n_2 = n; EndIf",
        ),
        ("top:; JUMPF b out; IADD n n 1; JUMP top; out:", "n Int", "Int n; While b; n += 1; EndWhile"),
        ("CAST $S i; ASSIGN v $S; CAST $B i; ASSIGN v $B", "v Var", "Var v = i as String; v = i as Bool"),
        ("ASSIGN ::mangled_size_0 1", "::mangled_size_0 Int", "Int size_2 = 1"),
        ("ASSIGN size 1; ASSIGN ::Size_var size", "size Int", "Int size = 1; self.Size = size"),
        ("ASSIGN ::mangled_count_0 count", "::mangled_count_0 Int", "Int count_2 = count"),
    ],
)
def test_locals(code, variables, source):
    assert body(made(code, variables)) == source


def test_flow_that_no_source_gives_is_a_loop_over_a_state_variable():
    source = body(made("JUMPF b two; one:; IADD i i 1; two:; IADD j j 1; JUMPT c one"))
    assert source.startswith("; The bytecode jumps as no If or While can. nextStep says where it goes on")
    assert "While True; If nextStep == " in source and source.count("+= 1") == 2


@pytest.mark.parametrize(
    ("code", "doubt"),
    [
        (r'ASSIGN s "a\rb"', "cannot hold U+000D"),
        ("FADD f f float(0x7FC00000)", "no constant for the float NaN"),
        ("LOCKGUARDS G; JUMPF b out; UNLOCKGUARDS G; out:", "do not pair"),
        ("LOCKGUARDS G; JUMPF b out; RETURN None; out:; UNLOCKGUARDS G", "do not pair"),
        ('ASSIGN ::State "Busy"', "cannot name the variable ::State"),
        ("CALLMETHOD `a b` self _", 'the name "a b", so it is a_b'),
        ('CALLMETHOD RegisterForCustomEvent self _ far "kin_Rang"', "the prefix of a script that was not given"),
        ("CAST ::Other_var who", "only a parent that was not given knows its type"),
    ],
)
def test_what_source_cannot_say_is_warned_of(code, doubt):
    body(made(code), warnings := [])
    assert warnings[0].code == "PSC_INEXACT" and doubt in warnings[0].message and "in Door.Run" in warnings[0].message


SIZE = 1500  # well past Python's limit on recursion
COUNT = Instruction(ops.IADD, (name("i"), name("i"), literal(1)))


def unless(distance):
    return Instruction(ops.JMPF, (name("b"), literal(distance)))


@pytest.mark.parametrize(
    ("code", "is_nested"),
    [
        (
            [
                each
                for n in range(SIZE)
                for each in (unless(3), COUNT, Instruction(ops.JMP, (literal(3 * (SIZE - n) - 2),)))
            ],
            True,
        ),
        ([unless(2), COUNT] * SIZE, True),
        ([unless(2 * (SIZE - n)) for n in range(SIZE)] + [COUNT] * SIZE, False),
        ([COUNT] * SIZE + [unless(-1 - 2 * n) for n in range(SIZE)], False),
        ([Instruction(ops.IADD, (name("::tempI"), name("::tempI"), literal(1)))] * SIZE + [COUNT] * SIZE, True),
    ],
    ids=["else-ifs", "ifs", "nested ifs", "nested loops", "one expression"],
)
def test_long_and_deep_code(code, is_nested):
    long = made("NOOP")
    long.objects[0].states[0].functions[0].code = code
    source = body(long)
    assert source.count("i += 1") == SIZE and ("too long or too deep" not in source) == is_nested
