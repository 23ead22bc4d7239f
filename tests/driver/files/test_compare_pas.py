"""A .pas beside its own .pex."""

import pytest
from packs import assembled, codes, compile_to, put

import pexgraph
from pexgraph import write_pas, write_pex

CODE = 'ASSIGN f 0.00000000012 | ASSIGN s "Run" | ASSIGN s "Hello" | RETURN 1'


def as_champollion(text):
    assert b".compileTime 0" in text
    text = text.replace(b".compileTime 0", b".compileTime 0 ;1970-01-01 00:00:00")
    return text.replace(b"0.00000000012", b"0.000000000").replace(b" static", b"")


def compiled_beside(change, tmp_path):
    script = assembled(CODE)
    script.objects[0].states[0].functions[-1].flags = 1
    text = change(write_pas(script))
    put(tmp_path / "mod/Door.pas", text)
    return put(tmp_path / "mod/Door.pex", script), pexgraph.compile(tmp_path / "mod", "pex", tmp_path / "out")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace(b"::NoneVar None", b"::nonevar NONE").replace(b'"Run"', b'"RUN"'),
        lambda text: text.replace(b".compileTime 0", b".compileTime 99").replace(b"RETURN 1", b"RETURN 1 ;@line 4"),
        lambda text: text.replace(b".local b Bool", b"").replace(b".local c Bool", b".local c Bool\n.local b Bool"),
        as_champollion,
    ],
)
def test_they_are_one_script_and_the_pex_is_taken(change, tmp_path):
    source, result = compiled_beside(change, tmp_path)
    assert codes(result) == [] and [path.read_bytes() for path in result.written] == [source.read_bytes()]
    assert "SCRIPT_TWICE" not in codes(pexgraph.check(source.parent))


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        (b"RETURN 1", b"RETURN 2", "Door.Run"),
        (b'"Hello"', b'"hello"', "Door.Run"),
        (b" static", b"", "Door.Run"),
        (b".initialValue 0", b".initialValue 1", "the variable total"),
        (b"Door Quest", b"Door Actor", "the declaration of Door"),
    ],
)
def test_a_real_difference_is_named(old, new, part, tmp_path):
    (error,) = compiled_beside(lambda text: text.replace(old, new), tmp_path)[1].diagnostics
    assert error.code == "SCRIPT_TWICE" and error.message.endswith(f"they differ in {part}")


def test_in_another_folder(tmp_path):
    put(tmp_path / "mod/Assembly/door.pas", write_pas(assembled()))
    put(tmp_path / "mod/Scripts/Door.pex", write_pex(assembled()))
    assert "1 script " in compile_to(tmp_path / "mod", "story", tmp_path / "pack").summary
