"""A state as JSON. It names instructions and edges by position, so it suits only the graphs that it was made with."""

from pydantic import BaseModel, ConfigDict, NonNegativeInt

from ...middle.graph.ir import FlagValue
from .state import FrozenFlags, Position, State
from .story import Story


class _Save(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    graph: str
    node: str
    instruction: NonNegativeInt
    edge: NonNegativeInt | None
    flags: dict[str, FlagValue]
    spent: list[tuple[str, NonNegativeInt]]
    after_init: str | None
    callers: list[tuple[str, str, NonNegativeInt]] = []  # the outermost first


def state_to_json(state: State) -> str:
    flags, spent = dict(sorted(state.flags.items())), sorted(state.spent)
    graph, node, instruction, edge, _ = state.position
    callers = [caller[:3] for caller in _stack(state.position)[:0:-1]]
    where = {"graph": graph, "node": node, "instruction": instruction, "edge": edge, "callers": callers}
    return _Save.model_validate(
        where | {"flags": flags, "spent": spent, "after_init": state.after_init}
    ).model_dump_json()


def _stack(position: Position) -> list[Position]:
    """It and its callers, the innermost first."""
    stack = [position]
    while stack[-1].caller:
        stack.append(stack[-1].caller)
    return stack


def state_from_json(text: str | bytes, story: Story) -> State:
    """Raises ValueError if it is no state, or names something that the story lacks."""
    save = _Save.model_validate_json(text)
    caller = None
    for graph, node, instruction in save.callers:
        caller = Position(graph, node, instruction, None, caller)
    position = Position(save.graph, save.node, save.instruction, save.edge, caller)
    state = State(position, FrozenFlags(story.starting_values | save.flags), frozenset(save.spent), save.after_init)
    if missing := _missing_part(state, story):
        raise ValueError(f"this state is of another story: there is no {missing}")
    return state


def _missing_part(state: State, story: Story) -> str | None:
    position, graphs = state.position, story.graphs
    for frame in _stack(position):
        if not story.has_node(frame):
            return f"node {frame.place}"
        if frame.instruction > len(story.body(frame)):
            return f"instruction {frame.instruction} in {frame.place}"
    if position.edge is not None and position.edge not in dict(story.edges_from(position)):
        return f"edge {position.edge} from {position.place}"
    if state.after_init is not None and state.after_init.partition("#")[0] not in graphs:
        return f"graph {state.after_init}"
    for graph_id, index in sorted(state.spent):
        edges = graphs[graph_id]["edges"] if graph_id in graphs else []
        if index >= len(edges) or not edges[index].get("once"):
            return f"`once` edge {index} in {graph_id}"
    return None
