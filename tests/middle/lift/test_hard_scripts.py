"""Scripts of the kinds that other PEX tools have been reported to get wrong, through both lifts."""

import pytest
from packs import answers, assembled, back_from, codes, compile_to, put, tree
from porting import Port

import pexgraph
from pexgraph import GameObject, Options, read_pex, write_pex

ARGUMENTS = [0, 1, 2, 3, 4]

# Each with what it returns for those arguments.
CASES = {
    "hand-assembled flow": (
        "JUMPT n inside | top: | IADD i i 10 | inside: | IADD i i 1 | ISUBTRACT n n 1 | COMPAREGT b n 0 | JUMPT b top"
        " | JUMP out | RETURN -1 | out: | RETURN i",
        [11, 1, 12, 23, 34],
    ),
    "a nested if, then an empty if": (
        "COMPAREGT b n 0 | JUMPF b after | COMPAREGT c n 2 | JUMPF c inner | ASSIGN i 7 | JUMP inner | inner:"
        " | JUMP after | after: | COMPAREEQ b n 1 | JUMPF b end | JUMP end | end: | RETURN i",
        [0, 0, 0, 7, 7],
    ),
    "a whole-number float": (
        "CAST f n | FDIVIDE f f 2.0 | CALLSTATIC Test Kind i 3.0 | FMULTIPLY f f 10.0 | CAST n f"
        " | IADD i i n | RETURN i",
        [100, 105, 110, 115, 120],
    ),
    "not (a and not b) or c": (
        "COMPAREGT b n 0 | JUMPF b and | COMPAREEQ b n 2 | NOT b b | and: | NOT c b | JUMPT c or | COMPAREEQ c n 4"
        " | or: | JUMPF c no | RETURN 1 | no: | RETURN 0",
        [1, 0, 1, 0, 1],
    ),
    "a call on a temporary": (
        "CALLSTATIC Game GetPlayer who | CALLMETHOD GetLevel who i | COMPARELT b n i | JUMPF b no | RETURN 1"
        " | no: | RETURN 0",
        [1, 1, 0, 0, 0],
    ),
    "a discarded result": ("CALLSTATIC Test Count i | CALLSTATIC Test Count i | RETURN i", [2, 4, 6, 8, 10]),
    "a very large script": (
        " | ".join(f"COMPARELT b n {k % 5} | JUMPF b l{k} | IADD i i 1 | l{k}:" for k in range(1500)) + " | RETURN i",
        [1200, 900, 600, 300, 0],
    ),
    "ifs nested past Python's recursion limit": (
        " | ".join(f"COMPAREGT b n {k // 300} | JUMPF b end | IADD i i 1" for k in range(1200)) + " | end: | RETURN i",
        [0, 300, 600, 900, 1200],
    ),
}


def natives():
    calls = iter(range(1, 100))
    return {
        "Test.Kind": lambda value: 100 if isinstance(value, float) else -100,
        "Test.Count": lambda: next(calls),
        "Game.GetPlayer": lambda: GameObject("Actor"),
        "GetLevel": lambda actor: 2,
    }


@pytest.fixture(params=["exact", "ported"])
def options(request):
    return Options(exact=request.param == "exact")


def through_a_pack(script, folder, options):
    source = put(folder / "Door.pex", script)
    compile_to(source, "ir", folder / "pack", options)
    data = back_from(folder / "pack")
    if options.exact:
        assert data == source.read_bytes()
    else:
        verdict = pexgraph.verify([source, folder / "pack"], runs=4)
        assert verdict.ok and verdict.functions, verdict.errors
    return data


@pytest.mark.parametrize(("code", "expected"), CASES.values(), ids=CASES)
def test_the_script_still_does_what_it_did(code, expected, options, tmp_path):
    assert answers(through_a_pack(assembled(code), tmp_path, options), ARGUMENTS, natives()) == expected


def test_verify_lets_no_answer_fail_a_cast_to_its_own_type(tmp_path):
    # The port drops such a cast, so a game that answered with an object of another type would tell them apart.
    asks = "CALLMETHOD GetActorRef ::Spot_var ::who | CAST ::who ::who | CALLMETHOD Kill ::who ::NoneVar | "
    port = Port(tmp_path, f"prop Spot ReferenceAlias\nRun(): CAST ::b ::Spot_var | JUMPF ::b end | {asks * 6} end:")
    assert [error.message for seed in range(8) for error in port.verify(seed=seed).errors] == []


def test_a_file_with_no_debug_info(options, tmp_path):
    code, expected = CASES["hand-assembled flow"]
    script = assembled(code)
    script.debug = None
    data = through_a_pack(script, tmp_path, options)
    assert read_pex(data).debug is None and answers(data, ARGUMENTS) == expected


def test_one_cut_off_file_does_not_stop_a_folder(options, tmp_path):
    for name in ("Alpha", "Omega"):
        put(tmp_path / f"mod/{name}.pex", assembled(name=name))
    compile_to(tmp_path / "mod", "ir", tmp_path / "clean", options)
    put(tmp_path / "mod/Cut.pex", write_pex(assembled(name="Cut"))[:-9])
    result = pexgraph.compile(tmp_path / "mod", "ir", tmp_path / "pack", options)
    assert codes(result) == ["PEX_CUT_OFF"] and result.errors[0].place.offset
    assert tree(tmp_path / "pack") == tree(tmp_path / "clean")
