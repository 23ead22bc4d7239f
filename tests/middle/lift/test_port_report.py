"""The porting report, for people and as JSON."""

import pytest
from plugins import Ref, message, plugin, record, vmad
from porting import Port, mod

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
