"""The porting report, for people and as JSON."""

import json
import re

import pytest
from golden import ROOT
from packs import compile_to, put
from plugins import Ref, message, plugin, record, vmad
from porting import Port, mod, pas
from viewed import parts_of

from pexgraph import Options, read_pas, view, write_pex

DOOR = """
    prop Keeper Gate
    prop Guard Actor
    Greet(): SAY "Hello."
    Run(): CALLMETHOD IsDead ::Guard_var ::b | JUMPF ::b done | SAY "Oh." | done:
    Knock(): SAY "Knock." | CALLMETHOD Answer ::Keeper_var ::NoneVar
    Bang(): CALLMETHOD Knock self ::NoneVar
    Shout(String line): SAY line
"""
SAYS = ' | JUMPF ::b done | SAY "yes" | done:'


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    return Port(tmp_path_factory.mktemp("report"), DOOR, Gate='Answer(): SAY "Who is there?"')


def test_each_function_has_a_status(port):
    statuses = [port.status(f"Door.{name}") for name in ("Greet", "Run", "Knock", "Bang", "Shout")]
    assert statuses == ["core", "plays", "provider", "provider", "provider"]
    assert port.report["summary"] == {
        "withText": {"functions": 6, "core": 2, "plays": 1, "provider": 3},
        "empty": {"functions": 0, "core": 0, "plays": 0, "provider": 0},
        "all": {"functions": 6, "core": 2, "plays": 1, "provider": 3},
        "withBranch": {"functions": 1, "core": 0, "plays": 1, "provider": 0},
    }
    assert "3 of 6 functions play" in port.result.summary
    assert port.report["manifest"] == {"ir": "^1", "flagNamespaces": ["papyrus"]}


def test_blockers_have_their_source_lines(port):
    assert port.function("Door.Knock")["blockers"] == [{"node": "start", "what": "calls Answer", "line": 2}]
    assert "papyrus:door.knock" in port.function("Door.Bang")["blockers"][0]["what"]


def test_only_unbound_calls_are_ranked_by_their_gain(port):
    assert [(call["call"], call["wouldPlay"], call["wouldBeCore"]) for call in port.report["unboundCalls"]] == [
        ("Gate.Answer", 1, 0),
        ("Actor.IsDead", 0, 1),
    ]


def test_the_report_for_people(port):
    lines = (port.pack / "porting-report.md").read_text("utf-8").splitlines()
    assert "| all | 6 | 2 (33%) | 1 (17%) | 3 (50%) |" in lines
    assert "| Run | plays with skipped game effects |  | papyrus:game.guard.isdead |" in lines
    assert "| Knock | needs a provider | line 2: calls Answer |  |" in lines


def markdown(port):
    return (port.pack / "porting-report.md").read_text("utf-8")


MIXED = """
    prop Keeper Gate
    prop Guard Actor
    prop Count Int
    Line(): SAY "Hello."
    Leads(): CALLMETHOD Line self ::NoneVar
    Built(String line): SAY line
    Menu(Message box): CALLMETHOD Show box ::i
    Bound(String line): CALLSTATIC Voice Speak ::NoneVar line
    Given(): CALLMETHOD Relay ::Keeper_var ::NoneVar
    Shuts(): CALLMETHOD GotoState ::Keeper_var ::NoneVar "Shut"
    Exact(): ASSIGN 1 2 | SAY "Odd."
    Silent(): CALLMETHOD Tick ::Keeper_var ::NoneVar
    Sets(): ASSIGN ::Count_var 1
    ToSets(): CALLMETHOD Sets self ::NoneVar
    Skips(): CALLMETHOD Kill ::Guard_var ::NoneVar
    Waits(): CALLSTATIC Utility Wait ::NoneVar 1.0
"""
GATE = """
    prop Ticks Int
    Answer(): SAY "Who is there?"
    Relay(): CALLMETHOD Answer self ::NoneVar
    Tick(): ASSIGN ::Ticks_var 1
    Shut.OnBeginState(): SAY "Shut."
"""
SPEAK = '[Voice.Speak]\nop = "core:say"\nargs = { text = "{1}" }'


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return Port(tmp_path_factory.mktemp("mixed"), MIXED, bindings=SPEAK, Gate=GATE)


def test_text_that_cannot_play_is_counted_too(mixed):
    functions = mixed.report["scripts"][0]["functions"]
    showing = {f["name"].removeprefix("Door."): f["status"] for f in functions if f["showsText"]}
    blocked = ("Built", "Menu", "Bound", "Given", "Shuts", "Exact")
    assert showing == {"Line": "core", "Leads": "core"} | dict.fromkeys(blocked, "provider")
    assert [f["name"] for f in functions if f["isEmpty"]] == ["Door.Skips", "Door.Waits"]


def test_the_summary_and_the_report_lead_with_the_text(mixed):
    figures = "5 of 11 functions that show text play; 10 of 17 functions play in all, 2 of them empty"
    assert f"; {figures}; see porting-report.md" in mixed.result.summary
    assert re.sub(r"\*\*| on a stock engine", "", markdown(mixed).splitlines()[2]) == f"{figures}."
    assert "| Skips | plays with skipped game effects, empty |  |  |" in markdown(mixed)


def page_figures(inputs, path, options=None):
    assert view(inputs, path, options).ok
    index = parts_of(path)["index"]
    return index["headline"], index["counts"]


def test_the_page_counts_alike_from_scripts_and_from_a_pack(mixed, tmp_path):
    headline, counts = page_figures(mixed.pack, tmp_path / "pack.html")
    assert (headline, counts) == page_figures(mixed.scripts, tmp_path / "scripts.html", mixed.options)
    assert f"; {headline}; " in mixed.result.summary
    assert {"functions": sum(counts.values()), **counts} == mixed.report["summary"]["all"]


def test_the_page_follows_an_edit(tmp_path):
    port = Port(tmp_path, "Run(String line): SAY line")
    assert page_figures(port.pack, tmp_path / "before.html")[0].startswith("0 of 1 functions that show text play")
    put(port.path("door.run"), "graph papyrus:door.run\n== start\nend\n")
    assert page_figures(port.pack, tmp_path / "after.html")[0].endswith("1 of 1 functions play in all, 1 of them empty")


def test_the_page_has_no_figure_for_text_that_release_1_did_not_note(tmp_path):
    headline, _ = page_figures(ROOT / "tests/format_1/ported", tmp_path / "old.html")
    assert re.fullmatch(r"\d+ of \d+ functions play in all.*", headline)


def test_a_mod_without_text_says_so(tmp_path):
    assert "no function shows text; 1 of 1 functions play" in Port(tmp_path, "Run(): RETURN None").result.summary


def test_text_that_is_held_up_is_put_down_to_its_cause(tmp_path):
    script = """
        First(): SAY "One." | CALLMETHOD Second self ::NoneVar
        Second(): SAY "Two." | CALLMETHOD Third self ::NoneVar
        Third(): CALLMETHOD GetName self ::s | SAY ::s | SAY ::s
    """
    port = Port(tmp_path, script)
    assert port.function("Door.First")["blockers"][0]["cause"] == "papyrus:door.third"
    assert "| papyrus:door.third | 3 | 2 | lines 2, 3: calls Debug.Notification |" in markdown(port)


def test_a_call_is_one_row_whose_name_binds_it_everywhere(tmp_path):
    fragment = "Run(): CALLMETHOD GetOwningQuest self ::NoneVar"
    others = {f"TIF__{at:08X}": pas(fragment, f"TIF__{at:08X}", "TopicInfo") for at in range(5)}
    others |= {"Child": pas("Run(): CALLMETHOD Ping self ::NoneVar", "Child", "Mod:Base")}
    door = "Run(ObjectReference it): CALLMETHOD Disable ::who ::NoneVar | CALLMETHOD disable it ::NoneVar"
    port = Port(tmp_path / "plain", door, **others)
    calls = {call["call"]: call["uses"] for call in port.report["unboundCalls"]}
    assert calls == {"TopicInfo.GetOwningQuest": 5, "ObjectReference.Disable": 2, "Mod:Base.Ping": 1}
    names = re.findall(r"^\| (\S+\.\S+) \| 0 \| 0 \|", markdown(port), re.MULTILINE)
    assert names == [call["table"] for call in port.report["unboundCalls"]]
    bound = Port(tmp_path / "bound", door, bindings="".join(f"[{name}]\nnothing = true\n" for name in names), **others)
    assert (bound.result.diagnostics, bound.report["summary"]["all"]["core"]) == ([], 7)


def strings_in(data):
    values = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return [data] if isinstance(data, str) else [text for value in values for text in strings_in(value)]


@pytest.mark.parametrize("control", ["\x1b[31m", "\0", "\x07", "\r", "\n", "\x7f", "\x9b", "\u202e", "\u2028"])
def test_control_characters_are_spelt_out(tmp_path, control):
    text = """
        prop Menu Message
        Run@(String s@): CALLMETHOD Show ::Menu_var ::i 5.0 | COMPAREEQ ::b s@ "@" | JUMPF ::b done | SAY s@ | done:
        Ask(): CALLSTATIC Game@ Poll@ ::b "@" | JUMPF ::b done | SAY "%.0f@" | done:
    """
    source = pas(text.replace("@", "QQQQ"), "DoorQQQQ")
    script = read_pas(source.encode(), "Door.pas").script
    script.source = "DoorQQQQ.psc"
    data = write_pex(script).replace(b"QQQQ", control.encode()[:4].ljust(4, b"x"))
    records = mod(message(0x800, "Tell", f"%.0f{control}"), **{script.name: {"Menu": Ref(0x800)}})
    options = Options(plugins=[put(tmp_path / "Mod.esp", records)])
    compile_to(put(tmp_path / "Door.pex", data), "ir", tmp_path / "pack", options)
    report = json.loads((tmp_path / "pack/porting-report.json").read_bytes())
    lines = (tmp_path / "pack/porting-report.md").read_bytes().decode().split("\n")
    assert [text for text in (*strings_in(report), *lines) if not text.isprintable()] == []
    assert report["scripts"][0]["name"].startswith("Door" + ascii(control[0])[1:-1])
    assert [line for line in lines if line.startswith("|") != line.endswith("|")] == []


@pytest.mark.parametrize("markup", ["[a](b)", "`a` ~~b~~", "__a__ _b_", "$a$ &lt;", "a | b", "www.a.example x://b"])
def test_markup_is_escaped(tmp_path, markup):
    (line,) = re.findall(
        ".*placeholders.*", markdown(Port(tmp_path, pas('Run(): SAY "%.0f TEXT"').replace("TEXT", markup)))
    )
    assert markup in line.replace("\\", "")
    assert not re.search(r"[][`~$&|]|_\b|www\.|://", re.sub(r"\\.", "=", line).replace("_=", "="))


def test_a_scripts_text_stays_text(tmp_path):
    port = Port(tmp_path, 'Run(): SAY "<b>%.0f</b> *gold*"')
    assert r"\<b\>%.0f\</b\> \*gold\*" in (port.pack / "porting-report.md").read_text("utf-8")


TWICE = plugin(*(record("QUST", 0x800 + n, f"Q{n}", vmad({"Door": {"Price": n}})) for n in range(2)))
PRICED = mod(message(0x800, "Tell", "%.0f gold"), Door={"Menu": Ref(0x800)})


@pytest.mark.parametrize(
    ("text", "records", "differences"),
    [
        (f"Run(Int n): COMPAREEQ ::b n 1{SAYS}", None, []),
        (f"Run(Float x): COMPAREEQ ::b x 0.1{SAYS}", None, ["32-bit floats"]),
        (f'Run(String s): COMPAREEQ ::b s "Ada"{SAYS}', None, ["without case"]),
        ("prop Menu Message\nRun(): CALLMETHOD Show ::Menu_var ::i 5.0", PRICED, ["placeholders"]),
        ('prop Price Int\nRun(): SAY "Hm."', TWICE, ["attached 2 times", "unknown: price"]),
    ],
    ids=["none", "floats", "case", "placeholders", "attached twice"],
)
def test_known_differences_are_reported_where_they_apply(tmp_path, text, records, differences):
    found = Port(tmp_path, text, records).report["scripts"][0]["differences"]
    assert len(found) == len(differences)
    assert all(words in line for words, line in zip(differences, found, strict=True)), found
