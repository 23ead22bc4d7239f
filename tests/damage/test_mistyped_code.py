"""Code that reads well, but has any instruction on operands of any type, is converted or refused, with no crash."""

from adapting import Mod, code, either, say, say_value
from mutate import outcomes
from quest_records import fallout4

import pexgraph
from pexgraph import Options
from pexgraph.middle.bytecode.opcodes import CALLS, OPCODES, Role

INSTRUCTIONS = [op for op in OPCODES if not (op.is_jump or op in CALLS or op.rest)]
MEMBERS = ["count Int 0", "level Float 0.5", "is_open Bool False", 'word String "a"', "list Int[] None", "any Var None"]
VARIABLES = [*"ifbsoq_", "who", "$Mood", "$Note", "$Errand", *(member.split()[0] for member in MEMBERS)]
VALUES = [*VARIABLES, "self", "None", "True", "0", "-1", "3", "2147483647", "0.5", "3e38", '""', '"7"']
CALLEES = [
    *(f"CALLSTATIC {name}" for name in ("Debug Notification", "Utility Wait", "Utility RandomInt", "Math Floor")),
    *(f"CALLMETHOD {name} $Mood" for name in ("GetValue", "SetValue", "SetValueInt", "Mod")),
    *(f"CALLMETHOD {name} $Errand" for name in ("SetStage", "GetStageDone", "SetObjectiveDisplayed")),
    *(f"CALLMETHOD {name} self" for name in ("Helper", "GotoState", "GetItemCount", "AddItem")),
    "CALLMETHOD Show $Note",
]


def instruction(rng):
    if rng.random() < 0.3:
        return " ".join([rng.choice(CALLEES), rng.choice(VARIABLES), *rng.choices(VALUES, k=rng.randrange(4))])
    op, kinds = rng.choice(INSTRUCTIONS), {Role.DEST: VARIABLES, Role.NAME: ["Mood", "Value", "Actor"]}
    return " ".join([op.mnemonic, *(rng.choice(kinds.get(role, VALUES)) for role in op.roles)])


def body(rng):
    """What it writes is shown and tested, so that none of it is dropped as unused."""
    steps = [instruction(rng) for _ in range(rng.randint(1, 5))]
    read = [word for step in steps for word in step.split()[1:] if word in VARIABLES] or VARIABLES
    tested = either(f"CAST b {rng.choice(read)}", say("yes"), instruction(rng))
    return "; ".join([*steps, tested, say_value(rng.choice(read))])


def trial(rng, folder):
    mod = Mod(folder, fallout4)
    values = {"Mood": mod.setting("Mood", kind=rng.choice("sf")), "Note": mod.message("Well?", "Yes", "No")}
    helper = code("Helper", f"{body(rng)}; RETURN {rng.choice(VALUES)}", "n Int", rng.choice(["None", "Int", "Float"]))
    mod.lever("Lever", body(rng), helper, variables=MEMBERS, Errand=mod.quest(), **values)
    scripts, options = mod.write() / "Scripts", Options(plugins=[mod.folder / "Mod.esp"])
    results = [
        pexgraph.compile(scripts, "psc", folder / "source"),
        pexgraph.compile(scripts, "story", folder / "pack", options),
        pexgraph.compile(folder / "pack", "pex", folder / "back"),
        pexgraph.adapt(mod.folder, folder / "story"),
    ]
    return all(result.ok for result in results)


def test_mistyped_code(tmp_path):
    assert True in outcomes(trial, 12, tmp_path)
