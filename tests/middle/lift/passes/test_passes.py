"""Each file cases/PASS/NAME.txt has a script, and its function Run as that one pass gets it and as it leaves it.

To add a case, write the part above `--- before`, and run the tests with PEXGRAPH_REGENERATE=1.
"""

import re
from pathlib import Path

import pytest
from golden import assert_golden
from passes import lucky_menu, port_watched

from pexgraph.middle.graph import ir
from pexgraph.middle.lift import port
from pexgraph.middle.lift.debug import verify_unit
from pexgraph.middle.lift.form.printer import print_cfg
from pexgraph.middle.lift.pipeline import PASSES

CASES = sorted(Path(__file__).with_name("cases").glob("*/*.txt"))
NAMES = [step.name for step in PASSES]


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_pass(path, monkeypatch, tmp_path):
    source, forms, run_stage = path.read_text("utf-8").partition("--- before\n")[0], [], port.run_stage

    def look(step, unit):
        if step:
            verify_unit(step, unit)
        if unit.site.name == "Run" and not unit.site.state and not unit.is_callee and (step or not forms):
            forms.append(print_cfg(unit.cfg, unit.needs.required))

    def look_first(stage, observer, unit):
        look(None, unit)
        run_stage(stage, observer, unit)

    monkeypatch.setattr(port, "run_stage", look_first)
    if limit := re.search(r"at most (\d+) instructions", source):
        monkeypatch.setattr(ir, "MAX_NODE_STEPS", int(limit[1]))
    chance = re.search(r"first button shows (\d+) times in 100", source)
    records = chance and lucky_menu(int(chance[1]), tmp_path)
    port_watched(re.sub(r"(?m)^#.*\n", "", source), look, records)
    before, after = forms[(at := NAMES.index(path.parent.name)) : at + 2]
    assert_golden(
        path, f"{source}--- before\n{before}" + ("--- unchanged\n" if after == before else f"--- after\n{after}")
    )


def test_every_pass_has_a_case_that_it_changes():
    assert {path.parent.name for path in CASES if "--- after\n" in path.read_text("utf-8")} == set(NAMES)
