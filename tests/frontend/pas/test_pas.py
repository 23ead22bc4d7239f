import codecs
import random
import re
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from golden import ROOT, assert_golden
from random_scripts import random_script

from pexgraph.backend.pas import code_lines, write_pas
from pexgraph.backend.pex import write_pex
from pexgraph.frontend.pas.format import format_pas
from pexgraph.frontend.pas.parser import parse
from pexgraph.frontend.pas.reader import read_pas
from pexgraph.frontend.pas.shapes import shapes_of
from pexgraph.frontend.pas.source import PasSource
from pexgraph.frontend.pex import read_pex
from pexgraph.grammar.parsers import load_parser
from pexgraph.middle.bytecode.check import check_script
from pexgraph.middle.bytecode.games import FALLOUT4, GAMES, SKYRIM, STARFIELD
from pexgraph.middle.bytecode.opcodes import OPCODES
from pexgraph.middle.bytecode.script import NATIVE, Layout
from pexgraph.middle.bytecode.values import FLOAT, Value, literal
from pexgraph.middle.diagnostics import PexgraphError, Place
from pexgraph.middle.limits import MAX_FAULTS_PER_FILE, MAX_LINE_LENGTH
from pexgraph.middle.saved_text import plain

CORPUS = [ROOT / f"corpus/papyrus/{name}.pas" for name in ("TollBridge", "SupplyLocker", "DockingBay")]
MANUAL = (ROOT / "docs/pas.md").read_text("utf-8")
CASES = Path(__file__).parent / "cases"
CHAMPOLLION = ".info\n.compileTime 5 ;1970-01-01 00:00:05\n.endInfo\n"
CODE_LINE = 11  # where `source` puts the code, if it is given no tables


def source(code="", tables="", head="Door", function="Run", info=""):
    return f"""{info}.objectTable
.object {head}
{tables}.stateTable
.state
.function {function}
.localTable
.local n Int
.local s String
.endLocalTable
.code
{code}
.endCode
.endFunction
.endState
.endStateTable
.endObject
.endObjectTable
""".encode()


def table(kind, *lines):
    return "\n".join([f".{kind}Table", *lines, f".end{kind}Table\n"])


def assemble(data, **options):
    return read_pas(data, "Door.pas", **options).script


def instructions(data, **options):
    return next(assemble(data, **options).functions())[1].code


def faults(data, **options):
    with pytest.raises(PexgraphError) as caught:
        assemble(data, **options)
    return caught.value.diagnostics


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_corpus(path):
    assembled = read_pas(path.read_bytes(), path.name)
    assert assembled.findings == []
    pex = write_pex(assembled.script)
    assert_golden(ROOT / "corpus/expected/papyrus" / f"{path.stem}.pex", pex)
    assert write_pas(read_pex(pex)) == path.read_bytes()


def test_the_manual():
    examples = [example.encode() for example in re.findall(r"```pas\n(.*?)```", MANUAL, re.S)]
    assert [assemble(example).game for example in examples] == [SKYRIM, STARFIELD]
    for example in examples:
        assert read_pas(example, "manual").findings == []
        assert format_pas(example, "manual") == example
    for op in OPCODES:
        assert f"| `{op.mnemonic}` | {' '.join(op.slots)}" in MANUAL


# What Caprica's lexer takes, and on no line a comment alone.
COMMON_WORD = rb'(?:[A-Za-z_:][\w:#\[\]]*|-?\d+(?:\.\d+)?|"(?:[^"\\\r\0]|\\[nt"\\])*")'
COMMON_LINE = re.compile(rb" *\.?%s(?: %s)*(?: ;@line \d+)?(?: ;[^@\r][^\r]*)?" % (COMMON_WORD, COMMON_WORD))


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_random_scripts_round_trip(game):
    for seed in range(24):
        pex, encoding = write_pex(random_script(random.Random(seed), game)), ("utf-8", "utf-8", "cp1252")[seed % 3]
        script = read_pex(pex, encoding=encoding)
        exact = write_pas(script, exact=True)
        assert write_pex(assemble(exact, encoding=encoding)) == pex
        assert assemble(write_pas(script), encoding=encoding) == replace(script, layout=Layout())
        assert format_pas(exact, "x", encoding) == exact
        assert [line for line in exact.splitlines() if not COMMON_LINE.fullmatch(line)] == []


def test_a_double_byte_code_page_round_trips():
    # 表 ends in a backslash's byte; 87 90 is the rarer spelling of ≒; 81 is half a character.
    for raw in "表".encode("cp932"), b"\x87\x90", b"\x81":
        pex = write_pex(assemble(source('STRCAT s "ab" "cd"'))).replace(b"ab", raw.ljust(2, b"\n"))
        pex = pex.replace(b"cd", "あ".encode("cp932"))
        assert write_pex(assemble(write_pas(read_pex(pex, encoding="cp932"), True), encoding="cp932")) == pex


def test_an_edited_exact_file_assembles():
    exact = write_pas(read_pex(write_pex(assemble(CORPUS[0].read_bytes()))), exact=True)
    edited = exact.replace(b"Your purse", b"That purse").replace(b"IADD", b"NOOP\nIADD").replace(b"Cross", b"Pass")
    pex = write_pex(assemble(edited))
    assert b"That purse" in pex
    assert b"Your purse" not in pex
    passing = next(function for site, function in read_pex(pex).functions() if site.name == "Pass")
    assert [(item.op.name, item.line) for item in passing.code[:2]] == [("nop", 85), ("iadd", 85)]


@pytest.mark.parametrize(
    ("visible", "bits"), [("RETURN 0.0", 0x7FC00001), ("return  0.0", 0x7FC00001), ("RETURN 2.0", 2**30)]
)
def test_an_exact_note_holds_until_its_line_is_edited(visible, bits):
    (instruction,) = instructions(source(f"{visible} ;@line 3 ;pexgraph exact RETURN float(0x7FC00001) ; NaN"))
    assert (instruction.args, instruction.line) == ((Value(FLOAT, bits),), 3)


def test_a_struct_order_holds_until_the_struct_is_edited():
    script = assemble(CORPUS[1].read_bytes())
    script.debug.struct_orders[0].members.reverse()
    printed = write_pas(script)
    assert assemble(printed).debug.struct_orders[0].members == ["Stock", "Item"]
    assert assemble(printed.replace(b"Stock Int", b"Left Int")).debug.struct_orders[0].members == ["Item", "Left"]


def test_values():
    (call,) = instructions(source(r'callparent F n none TRUE -7 0xFFFFFFFE 1.5e+3 .5 "a;\t\"\\" ; "'))
    assert call.args[2:] == tuple(map(literal, (None, True, -7, -2, 1500.0, 0.5, 'a;\t"\\')))


def test_champollions_dialect():
    info = '.info\n\t.source "C:\\new\\Door.psc"\n\t.compileTime 5 ;1970-01-01 00:00:05\n.endInfo\n'
    doc = '.docString "Say "hi"\n\n  ; twice "\n.or so"\n.autoState \n'
    code = "; line 4\n_label0:\ncomp_gte n n 1 \njmpf n _label1\n; line 9\njmp _label0\n_label1"
    data = source(code, doc, info=info)
    script = assemble(data)
    assert (script.source, script.objects[0].doc) == ("C:\\new\\Door.psc", 'Say "hi"\n\n  ; twice "\n.or so')
    assert [item.line for item in instructions(data)] == [4, 4, 9]
    assert code_lines(next(script.functions())[1]) == [
        (None, "label0:"),
        (0, "COMPAREGTE n n 1"),
        (1, "JUMPF n label1"),
        (2, "JUMP label0"),
        (None, "label1:"),
    ]
    assert assemble(format_pas(data, "x")) == script


def test_every_directive_ends_a_string_of_champollions():
    _, shapes = parse(PasSource(source(), "x", "utf-8"))
    assert len(shapes.spellings) > 50
    for directive in shapes.spellings.values():
        root, _ = parse(
            PasSource(source(tables=f'.docString "a"\n{directive}\n.docString "b"\n', info=CHAMPOLLION), "x", "utf-8")
        )
        assert next(item for item, _ in root.walk() if item.rule == "doc_string").words == [' "a"']


def test_no_word_is_reserved():
    script = assemble(source("const:\nASSIGN static a:\nJUMP const", head="const auto const", function="native native"))
    (item,), (_, function) = script.objects, next(script.functions())
    assert (item.name, item.parent, item.const, function.name, function.flags) == ("const", "auto", 1, "native", NATIVE)
    assert [line for _, line in code_lines(function)] == ["label0:", "ASSIGN static a:", "JUMP label0"]


@pytest.mark.parametrize("info", ["", CHAMPOLLION], ids=["common", "champollion"])
def test_a_comment_can_hold_anything(info):
    starts = [";", ";@line 3 ", "; line 5", ";Debug info: No", ";pexgraph ", ";pexgraph exact "]
    scraps = [*starts, " .code", " .source ", '"', " 1e999 ", "`"]
    lines = ["".join(["NOOP ", *parts]).rstrip() for parts in product(starts, scraps, scraps, scraps[5:9])]
    data = source("\n".join(lines), info=info)
    assert [item.op.mnemonic for item in instructions(data)] == ["NOOP"] * len(lines)
    assert [line.strip() for line in format_pas(data, "x").decode().splitlines() if "NOOP" in line] == lines


def test_a_note_counts_after_other_comments():
    for before in "", "; why ", ";@line 3 isn't \"it ", ";@line 3 ; why ":
        assert assemble(source(f"NOOP {before};pexgraph game fallout4 ;pexgraph game starfield")).game is FALLOUT4
    assert assemble(source(tables='.docString "a" ;pexgraph game fallout4\n', info=CHAMPOLLION)).game is SKYRIM
    assert assemble(source("NOOP ;pexgraph other ;pexgraph game fallout4")).game is SKYRIM


def test_capricas_habits():
    data = source(info=".info\n.modifyTime 0 ;Debug info: No\n.endInfo\n", tables=table("struct") + table("guard"))
    assert (assemble(data).game, assemble(data).debug) == (SKYRIM, None)
    for head in "Door const Quest", "Door Quest const":
        (item,) = assemble(source(head=head)).objects
        assert (item.parent, item.const) == ("Quest", 1)


@pytest.mark.parametrize(
    ("data", "given", "game"),
    [
        (source(), None, SKYRIM),
        (source(), STARFIELD, STARFIELD),
        (source(info="; a comment\n;pexgraph game Fallout4\n"), STARFIELD, FALLOUT4),
        (source("ARRAYCLEARELEMENTS n"), None, FALLOUT4),
        (source(head="Door const"), None, FALLOUT4),
        (source("IS n n Int\nLOCKGUARDS"), None, STARFIELD),
        (source(tables=table("guard", ".guard G")), None, STARFIELD),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_game(data, given, game):
    assert assemble(data, game=given).game is game


def test_what_the_given_game_lacks_is_refused():
    data = source("IS n n Int\nLOCKGUARDS")
    assert [fault.place.line - CODE_LINE for fault in faults(data, game=SKYRIM)] == [0, 1]
    assert [(fault.code, fault.remedy) for fault in faults(data, game=FALLOUT4)] == [
        ("PAS_WRONG_GAME", "use --game starfield")
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"  " + data.replace(b" ;", b";"),
        lambda data: data.replace(b"  ", b"\t").replace(b"\n", b" \n"),
        lambda data: data.replace(b"  ", "\u00a0".encode()),
        lambda data: b"\n\n" + data.rstrip().replace(b".endCode", b".ENDCODE").replace(b"JUMPF", b"jmpf"),
    ],
)
def test_files_as_editors_save_them(save):
    clean = CORPUS[0].read_bytes()
    assert assemble(save(clean)) == assemble(clean)
    assert plain(format_pas(save(clean), "x")) == clean


def test_encodings():
    data = source('ASSIGN s "café"')
    ansi = data.decode().encode("cp1252")
    assert instructions(ansi, encoding="cp1252") == instructions(codecs.BOM_UTF8 + data, encoding="cp1252")
    assert format_pas(codecs.BOM_UTF8 + data, "x", "cp1252").startswith(codecs.BOM_UTF8)
    assembled = read_pas(ansi, "x")
    assert b"caf\xe9" in write_pex(assembled.script)
    (finding,) = assembled.findings
    assert (finding.severity, finding.place.line) == ("warning", CODE_LINE)
    assert "--encoding" in finding.remedy


@pytest.mark.parametrize("path", sorted(CASES.glob("*.pas")), ids=lambda path: path.stem)
def test_messages(path):
    with pytest.raises(PexgraphError) as caught:
        read_pas(path.read_bytes(), path.name)
    assert_golden(path.with_suffix(".txt"), f"{caught.value}\n")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (source("RETURN " + "9" * 5000), [("PAS_RANGE", CODE_LINE)]),
        (source("?\n" * 500), [("PAS_SYNTAX", CODE_LINE + index) for index in range(MAX_FAULTS_PER_FILE)]),
        (source(".object A\n" * 500), [("PAS_UNCLOSED", 10 + index) for index in range(MAX_FAULTS_PER_FILE)]),
        (source("x" * (MAX_LINE_LENGTH + 1)), [("PAS_LIMIT", CODE_LINE)]),
        (source('CALLSTATIC A B n ";" ' + "1 " * MAX_LINE_LENGTH), [("PAS_LIMIT", CODE_LINE)]),
        (source("NOOP ;" + "x" * MAX_LINE_LENGTH + "\n?"), [("PAS_SYNTAX", CODE_LINE + 1)]),
        (source().decode().encode("utf-16"), [("PAS_ENCODING", None)]),
        (source().decode().encode("utf-16-le"), [("PAS_ENCODING", None)]),
        (b"", [("PAS_NOT_ASSEMBLY", None)]),
    ],
    ids=lambda value: value[0][0] if isinstance(value, list) else "",
)
def test_bad_files(data, expected):
    assert [(fault.code, fault.place.line) for fault in faults(data)] == expected


VARIABLE = ".variable v Float\n.endVariable"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (source("ASSIGN S ::state\nCALLMETHOD F SELF N\nFADD v 1 2.0", table("variable", VARIABLE)), []),
        (source("ASSIGN n ::Gold_var\nLOCKGUARDS G", head="Door Quest"), []),
        (source("ASSIGN n ::Gold_var"), [("UNDECLARED", 11, 10)]),
        (source("ASSIGN n ::temp9", head="Door Quest"), [("UNDECLARED", 11, 10)]),
        (source("LOCKGUARDS n"), [("UNDECLARED", 11, 12)]),
        (source("RETURN self", function="Run static"), [("UNDECLARED", 11, 8)]),
        (source("IADD 1 s 2.0"), [("OPERAND", 11, 6), ("OPERAND", 11, 8), ("OPERAND", 11, 10)]),
        (source("CALLMETHOD 3 n s"), [("OPERAND", 11, 12), ("OPERAND", 11, 14)]),
        (source("STRCAT s s v", table("variable", VARIABLE)), [("OPERAND", 15, 12)]),
        (source(tables=table("variable", VARIABLE, VARIABLE.upper())), [("REPEATED", 6, 11)]),
        (source().replace(b"s String", b"N String"), [("REPEATED", 8, 8)]),
        (
            source(tables=table("property", ".property P Int auto", ".autoVar v", ".endProperty")),
            [("UNDECLARED", 4, 11)],
        ),
    ],
    ids=lambda value: "",
)
def test_findings(data, expected):
    findings = read_pas(data, "x").findings
    assert [(item.code.removeprefix("SCRIPT_"), item.place.line, item.place.column) for item in findings] == expected


def test_the_checker_asks_its_caller_for_places():
    script = assemble(source("NOOP\nRETURN cuont", table("variable", ".variable Count Int", ".endVariable")))
    (finding,) = check_script(script, lambda site, index: Place(str(site), index))
    assert (finding.place, finding.remedy) == (Place("Door.Run", 1), "did you mean 'Count'?")


def test_formatting_keeps_comments_and_values():
    lines = format_pas(source('; why\n\n\n  isub   n  0x10 1;@line 2\nTop:;here\nreturn  "a  b"'), "x").splitlines()
    assert [line[10:] for line in lines[10:15]] == [
        b"  ; why",
        b"",
        b"  ISUBTRACT n 0x10 1 ;@line 2",
        b"Top: ;here",
        b'  RETURN "a  b"',
    ]


def test_formatting_keeps_wrong_operands_but_refuses_wrong_nesting():
    formatted = format_pas(source("top:  NOOP", ".USERFLAGS  a  1 ; why\n.docstring\n"), "x")
    assert b"\n    .userFlags a 1 ; why\n    .docString\n" in formatted
    assert b" top: NOOP\n" in formatted
    for code in ".endCode now", ".guard G":
        with pytest.raises(PexgraphError):
            format_pas(source(code), "x")


def test_the_grammar_has_no_conflicts(caplog):
    # Lark settles one in silence, unless it is asked.
    with caplog.at_level("WARNING", "lark"):
        load_parser("pas", lexer="basic", debug=True)
    assert "conflict" not in caplog.text


def test_only_a_true_directive_ends_one_of_champollions_strings():
    parser = load_parser("pas", lexer="basic")
    directives = set(shapes_of(parser).spellings.values())
    stems = {directive[1:].removeprefix("end").removesuffix("Table") for directive in directives}
    lookalikes = {f".{end}{stem}{table}".lower() for stem in stems for end in ("", "end") for table in ("", "Table")}
    ending = {word for word in lookalikes if [*parser.lex(f' .user "a"\n{word}"\n.code\n')][1].strip() == '"a"'}
    assert ending == set(map(str.lower, directives))


def test_printing_does_not_load_the_parser():
    program = "import sys, pexgraph.backend.pas; sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
