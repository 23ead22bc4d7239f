import codecs
from random import Random

import pytest
from mutate import mutations
from packs import PAPYRUS, compile_to, put

from pexgraph import Options, PexgraphError
from pexgraph.frontend.bindings import read_bindings

BINDINGS = b"""# every meaning
[Debug.MessageBox]
op = "core:say"
args = { speaker = "Keeper", text = "{1}" }

["Utility.Wait"]
op = "core:wait"
args = { ms = "{1*1000}" }

[ObjectReference]
GetItemCount = { reads = "items.{1}", type = "int" }
RemoveItem = { op = "shop:take", args = { what = "{1}", count = ["{2}"] }, optional = true }
Is3DLoaded = { skip = true }

[GlobalVariable]
SetValue = { writes = "g.{object}", type = "float" }
Mod = { adds = "g.{object}", type = "float", returns = "float" }

[Debug.Notification]
nothing = true
"""


def try_bindings(folder, rng, count):
    accepted = 0
    for data in mutations(BINDINGS, rng, count):
        try:
            read_bindings(data, "bindings.toml")
        except PexgraphError as error:
            assert all(diagnostic.place.file for diagnostic in error.diagnostics)
            continue
        accepted += 1
        options = Options(bindings=put(folder / "bindings.toml", data))
        compile_to(PAPYRUS.with_name("expected") / "papyrus/TollBridge.pex", "ir", folder / "pack", options)
        compile_to(folder / "pack", "pex", folder / "out")
    return accepted


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_bindings_as_editors_save_them(line_end):
    saved = codecs.BOM_UTF8 + BINDINGS.replace(b"\n", line_end)
    assert read_bindings(saved, "b.toml") == read_bindings(BINDINGS, "b.toml")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("op = “core:say”", "straight quotes"),
        ("```", "fence"),
        ("skip\xa0= true", "not an ordinary one"),
        ("skip = True", "lower case"),
        ("op = core:say", "double quotes"),
    ],
)
def test_a_slip_in_bindings_is_named(line, advice):
    with pytest.raises(PexgraphError, match=advice) as caught:
        read_bindings(f"[Debug.Trace]\n{line}\n".encode(), "b.toml")
    assert caught.value.diagnostics[0].place.line == 2


def test_damaged_bindings(tmp_path):
    assert 0 < try_bindings(tmp_path, Random(1), 100) < 100


def fault_in(table):
    with pytest.raises(PexgraphError) as caught:
        read_bindings(f"[Debug.Trace]\n{table}\n".encode(), "b.toml")
    (fault,) = caught.value.diagnostics
    return fault


def test_a_placeholder_excuses_a_value_but_not_a_key():
    assert read_bindings(b'[A.B]\nop = "core:wait"\nargs = { ms = "{1}" }', "b.toml")["a", "b"][1].op == "core:wait"
    assert "'ms' must be a whole number" in fault_in('op = "core:wait"\nargs = { ms = "soon" }').message
    assert "'when' does not belong" in fault_in('op = "core:wait"\nargs = { ms = 1, when = "{1}" }').message


def test_a_value_of_the_wrong_type():
    assert fault_in("skip = 1").message == "Debug.Trace: 'skip' must be true or false"


def test_the_example_in_a_remedy_is_a_binding():
    example = fault_in("").remedy.partition(" like ")[2].replace(" with ", "\n").replace(" and ", "\n")
    assert read_bindings(example.encode(), "b.toml")["mymod", "speak"][1].op == "core:say"
