"""The page's player agrees with the command line's."""

import json
from random import Random

import pytest
from golden import ROOT
from playing import Recorder
from random_rich_stories import random_rich_story
from viewed import page_of

import pexgraph
from pexgraph.middle.graph.ir import DEFAULT_UNMET_TEXT
from pexgraph.middle.graph.spelling import typed_value
from pexgraph.middle.language.messages import DEFAULT_HINT

CASES = json.loads((ROOT / "tests/runtime/player_cases.json").read_text("utf-8"))["cases"]


def test_it_passes_the_shared_cases(visit, ferry):
    run_case = (ROOT / "tests/backend/view/cases/run_case.js").read_text("utf-8")
    outcomes = visit(ferry).evaluate(run_case, [json.dumps(CASES), DEFAULT_UNMET_TEXT])
    for case, outcome in zip(CASES, json.loads(outcomes), strict=True):
        assert outcome == {key: case[key] for key in ("name", "events", "fault", "final")} | {"unused": 0}
        assert all(isinstance(outcome["final"][name], bool) == isinstance(v, bool) for name, v in case["final"].items())


# The reading is saved and loaded again at every line and choice.
READ_IN_PAGE = """async ([picks, draws, most]) => {
  const story = await loadStory(), lines = [];
  Player.prototype.random = function () { return draws[this.seed++]; };
  let reading = Reading.start(story, "t:main", 0);
  while (lines.length < most && !["end", "fault"].includes(reading.beat.event)) {
    if (reading.beat.event !== "pause") {
      const { moment, notice } = fromSave(story, JSON.parse(JSON.stringify(toSave(story, reading.moment, ""))));
      if (notice) return [];
      reading = new Reading(story, moment);
    }
    const option = reading.beat.options?.[picks.shift()];
    if (reading.beat.event !== "pause") lines.push(plainText((option ?? reading.beat).text));
    option ? reading.choose(option) : reading.next();
  }
  return [lines, reading.beat.fault?.code];
}"""


@pytest.mark.parametrize("seed", range(6))
def test_it_agrees_on_random_rich_stories_through_saves(visit, seed, tmp_path):
    page = page_of(tmp_path, "".join(random_rich_story(Random(seed))), reader=True)
    stage, rng = Recorder(rng=Random(seed), patience=40), Random(seed)
    pexgraph.play(tmp_path / "t.story", stage, seed=seed)
    picks = [event["chosen"] - 1 for event in stage.events if event["event"] == "choice"]
    shown = (event for event in stage.events if event["event"] in ("say", "choice"))
    expected = [event["text"] if "text" in event else event["options"][event["chosen"] - 1] for event in shown]
    draws = [rng.random() for _ in range(200)]
    lines, fault = visit(page).evaluate(READ_IN_PAGE, [picks, draws, len(expected)])
    if fault == "PLAY_ENDLESS":  # which the page notices sooner
        assert set(expected[len(lines) :]) <= set(lines)
        del expected[len(lines) :]
    assert expected and lines == expected


FAULTY = """
graph t:command
== a
pex:callmethod Show door ::nonevar line=12
"past"

graph link
== a
-> t:nowhere#b
-> b
== b
"past"

graph options
== a
choice
  * "Pay" -> b if rich
== b
"past"

graph types
== a
set n = true, m += 1, n += 1, m += 1
-> b if m == 2
== b
"past"

graph silence
== a
-> c if done is unset
-> b
== c
-> a
== b
"past"
"""
FAULTS_IN_PAGE = """async starts => {
  const story = await loadStory();
  return starts.map(start => {
    const session = new Session(story, start, 0, [{}]), { code, message, remedy } = session.pause.fault;
    session.make({ isSkip: true });
    if (session.pause.options) session.make({ name: Session.nameOf(session.pause.options[0]) });
    return [code, message, remedy, session.transcript.at(-1).text];
  });
}"""


def test_a_fault_has_the_words_of_the_command_line_and_can_be_skipped(visit, tmp_path):
    page = page_of(tmp_path, FAULTY)
    starts = [f"t:{name}" for name in ("command", "link", "options", "types", "silence")]
    faults = [pexgraph.play(tmp_path / "t.story", pexgraph.Stage(), graph=start).errors[-1] for start in starts]
    assert faults[0].message == "nobody provides pex:callmethod, which t:command#a requires to call Show (line 12)"
    expected = [[fault.code, fault.message.replace("True", "true"), fault.remedy, "past"] for fault in faults]
    assert visit(page).evaluate(FAULTS_IN_PAGE, starts) == expected


def test_a_typed_value_means_what_it_does_to_set(visit, ferry):
    typed = [
        "05",
        "+5",
        "-.5",
        "5.",
        "1e3",
        "1e999",
        "TRUE",
        "false",
        '"12"',
        "'a b'",
        '"',
        "0x10",
        "null",
        "1 2",
        "５",
    ]
    page = visit(ferry)
    assert page.evaluate("typed => typed.map(typedValue)", typed) == [*map(typed_value, typed)]
    assert page.evaluate("DEFAULT_HINT") == DEFAULT_HINT


# A node before and after an edit, with a letter for each line. The capital is where a save is, and where it goes on.
EDITS = [
    ("xsmXg", "nnxsmXg", True),
    ("ysY", "ysZ", True),
    ("Yy", "Zy", True),
    ("abCd", "Cd", True),
    ("asBd", "asNmd", False),
    ("aBd", "aD", False),
]
FIND_AGAIN = """edits => edits.map(([old, now]) => {
  const [before, after] = [old, now].map(node => [...node.toLowerCase()].map(text => ({ op: "say", args: { text } })));
  const frame = { op: "say", first: 0, at: old.search(/[A-Z]/), prints: before.map(fingerprint) };
  const { at, isExact } = findAgain(after, frame);
  return [now[at], isExact];
})"""


def test_a_saved_place_is_found_again_among_twins_and_edits(visit, ferry):
    expected = [[next(filter(str.isupper, now)), is_exact] for _, now, is_exact in EDITS]
    assert visit(ferry).evaluate(FIND_AGAIN, EDITS) == expected


def test_members_with_no_position_stand_clear_of_the_others(visit, ferry):
    casts = [[None], [None, None, None], ["center", None, None], ["left", "nowhere"], [0, 1]]
    places = visit(ferry).evaluate("casts => casts.map(cast => placesOf(cast.map(position => ({ position }))))", casts)
    assert places == [[0.5], [0.25, 0.5, 0.75], [0.5, 0.25, 0.75], [0.25, 0.625], [0.1, 0.9]]


def test_a_stray_tap_is_told_by_its_place_and_time(visit, ferry):
    taps = [(0, 0, False), (0, 300, False), (0, 900, True), (0, 1500, True), (0, 2400, True), (0, 2500, False)]
    taps += [(0, 3000, False), (90, 3100, True)]
    run = """taps => {
      const guard = new TapGuard();
      return taps.map(([x, time, isButton]) => guard.isStray({ x, y: 0, time, isButton }));
    }"""
    assert visit(ferry).evaluate(run, taps) == [False, False, True, True, False, True, False, False]
