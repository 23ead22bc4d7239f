"""Why a play stops."""

from collections.abc import Iterable, Sequence

from ...middle.diagnostics import Diagnostic, did_you_mean
from ...middle.graph.flags import FlagError
from ...middle.graph.ir import MAX_GRAPH_STEPS, Json
from ...middle.graph.pex_steps import purpose_of

MAX_LINES_IN_A_ROW = MAX_GRAPH_STEPS

SILENT_LOOP = "PLAY_SILENT_LOOP"
NO_OPTION = "PLAY_NO_OPTION"


def no_graph(graph_id: str, known: Iterable[str]) -> Diagnostic:
    return Diagnostic("PLAY_NO_GRAPH", f"there is no graph {graph_id}", remedy=did_you_mean(graph_id, known))


def no_node(graph_id: str, node: str) -> Diagnostic:
    return Diagnostic("PLAY_NO_GRAPH", f"there is no node '{node}' in {graph_id}")


def dead_link(where: str, target: str) -> Diagnostic:
    message = f"{where} leads to {target}, which is not in the files given"
    return Diagnostic("PLAY_DEAD_LINK", message, remedy="give the file that holds it, or mend the edge")


def no_option(where: str) -> Diagnostic:
    return Diagnostic(NO_OPTION, f"the choice at {where} has no option to pick", remedy="keep one always open")


def bad_choice(answer: int, allowed: Iterable[int], where: str) -> Diagnostic:
    remedy = f"the open options are {', '.join(str(position + 1) for position in allowed)}"
    return Diagnostic(
        "PLAY_BAD_CHOICE", f"option {answer + 1} of the choice at {where} cannot be picked", remedy=remedy
    )


def bad_draw(answer: int, edges: int, where: str) -> Diagnostic:
    message = f"the draw at {where} has no open edge number {answer + 1}"
    return Diagnostic("PLAY_BAD_CHOICE", message, remedy=f"it has {edges}")


def flag_type(error: FlagError, where: str) -> Diagnostic:
    return Diagnostic("PLAY_FLAG_TYPE", f"{error}, at {where}", remedy="keep each flag to one type")


def out_of_range(flag: str, value: object, ends: Sequence[object]) -> Diagnostic:
    message = f"{flag} stays in {ends[0]}..{ends[-1]}, so it cannot hold {value}"
    return Diagnostic("PLAY_SET_TYPE", message, remedy="give a value in that range")


def unknown_command(op: str, where: str, args: Json) -> Diagnostic:
    remedy = "mark it optional, or play the story on an engine that provides it"
    message = f"nobody provides {op}, which {where} requires{purpose_of(op, args)}"
    return Diagnostic("SCRIPT_UNKNOWN_COMMAND", message, remedy=remedy)


def endless(lines: int) -> Diagnostic:
    message = f"the story has shown {lines:,} lines without a choice or an end"
    return Diagnostic("PLAY_ENDLESS", message, remedy="give the loop a way out")


def silent_loop(places: list[str]) -> Diagnostic:
    named = ", ".join(places[:8]) + (", ..." if len(places) > 8 else "")
    remedy = "give the loop a way out, or set the flag that it waits for"
    return Diagnostic(SILENT_LOOP, f"the story loops without showing anything, through {named}", remedy=remedy)
