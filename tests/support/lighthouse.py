"""Small scripts that call and inline each other in every way that the explorer must follow."""

from assembling import function, script
from packs import put

LOCALS = "n Int, s String, ::NoneVar None"
NOTICE = 'CALLSTATIC Debug Notification ::NoneVar "All is well."'  # what shows text is worth inlining
SPARE_WICKS = 160  # more than a box has rows for
TRIMS = 9  # callers of Lamp.Trim, besides Watch


def numbered(head, first_line, *code, **more):
    lines = "; ".join(f"{each} ;@line {line}" for line, each in enumerate(code, first_line))
    return function(head, lines, **{"variables": LOCALS} | more)


def trace(text):
    return f'CALLSTATIC Debug Trace ::NoneVar "{text}" 0'


def call(name, on="self"):
    return f"CALLMETHOD {name} {on} ::NoneVar"


def variables(*declared):
    rows = (f".variable {each}\n.endVariable" for each in declared)
    return "\n".join([".variableTable", *rows, ".endVariableTable"])


def lamp():
    getter = numbered("get", 5, "RETURN oil", returns="Int")
    setter = numbered("set", 7, "ASSIGN oil amount", params="amount Int")
    oil = f".propertyTable\n.property Fuel Int\n{getter}\n{setter}\n.endProperty\n.endPropertyTable"
    return script(
        "Lamp",
        numbered("Trim", 10, trace("trimmed")),
        numbered("Polish", 20, trace("polished")),
        numbered("Flash", 30, trace("flash"), call("Flash"), trace("dark")),
        declarations=f"{variables('oil Int')}\n{oil}",
        states={"Lit": numbered("Trim", 40, trace("too hot"))},
    )


def keeper():
    """Wake has a copy of Climb, which ends in a call of Rest, and Patrol one of Search, which is long enough to fold.

    Arithmetic on two variables needs a provider.
    """
    steps = [f"CMP_EQ b wicks {n}; JUMPF b past{n}; IADD cans cans {n + 1}; past{n}:" for n in range(110)]
    return script(
        "Keeper Cottage",
        numbered("Watch", 10, call("Trim", "::Light_var"), "PROPGET Fuel ::Light_var n", "PROPSET Fuel ::Light_var 3"),
        numbered("Wake", 20, trace("awake"), f"{call('Climb')} wicks"),
        numbered("Climb", 30, trace("step"), "IADD wicks steps cans", call("Rest"), params="steps Int"),
        numbered("Rest", 40, "IADD cans cans 1"),
        numbered("Stock", 1000, *["IADD wicks wicks cans"] * SPARE_WICKS, "STRCAT label label label"),
        numbered("Patrol", 200, call("Search"), trace("back")),
        function(
            "Search", "; ".join([*steps, NOTICE, "IMUL cans cans wicks ;@line 300"]), variables=f"b Bool, {LOCALS}"
        ),
        numbered("Shine", 400, call("Polish", "::Spare_var"), call("Trim", "::Spare_var")),
        *(numbered(f"Round{n}", 500 + n, call("Trim", "::Light_var")) for n in range(TRIMS)),
        declarations=variables("wicks Int", "cans Int", "label String", "::Spare_var Beacon"),
    )


def write_lighthouse(folder):
    beacon = script(
        "Beacon Lamp", function("Polish", "", variables=""), numbered("Trim", 10, "CALLPARENT Trim ::NoneVar")
    )
    tower = script("Tower", numbered("Stand", 10, trace("standing")), declarations=variables("::Light_var Lamp"))
    state = numbered("GotoState", 1, "ASSIGN ::State newState", params="newState String")
    cottage = script("Cottage Tower")  # a link in the lineage that has no code
    for each in (lamp(), beacon, tower, cottage, keeper(), script("Gull", state, numbered("Cry", 10, trace("cry")))):
        put(folder / f"{each.name}.pex", each)
    return folder
