"""Which variables a story's flag needs, from all that the story does with it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from ..bytecode.values import INT_MAX, INT_MIN, float32, shortest
from ..diagnostics import Diagnostic, JsonPath, PexgraphError, refusal
from ..graph import actions, core
from ..graph.conditions import flag_tests
from ..graph.ir import Document, FlagValue, Json
from ..limits import MAX_FAULTS_PER_FILE
from ..rich.link import Linked
from ..rich.model import conditions_of, is_generated

_NEAREST = 0.0002  # floats must be this far apart for the VM's tolerance to tell them apart, with a margin
_FINEST_STEP = 1 / 1024


@dataclass(slots=True)
class FlagLayout:
    """What a story puts in one of its own flags, and so which variables it needs."""

    types: list[str] = field(default_factory=list)
    spellings: dict[str, list[str]] = field(default_factory=dict)  # of its strings, by their lower case
    bounds: tuple[float, float] | None = None  # within which sums are exact
    is_stepped: bool = False  # by `add` or `toggle`, or in an expression
    start: FlagValue | None = None  # if it is declared
    range: tuple[int, int] | None = None


def is_int32(number: float) -> bool:
    return INT_MIN <= number <= INT_MAX and number == int(number)


@dataclass(slots=True)
class _Use:
    op: str
    value: FlagValue | None
    is_write: bool
    document: Document
    path: JsonPath


def _uses(documents: Iterable[Document]) -> dict[str, list[_Use]]:
    uses: dict[str, list[_Use]] = {}

    def note(items: Iterable[Json], is_write: bool, *path: str | int) -> None:
        for item in (item for item in items if isinstance(item, dict)):  # an Assignment's flag is a variable
            value = False if item["op"] == "toggle" else item.get("value")
            uses.setdefault(item["flag"], []).append(_Use(item["op"], value, is_write, document, path))

    for document in documents:
        for node in sorted(document.graph["nodes"]):  # the order of JSON keys must not matter
            for position, step in enumerate(document.graph["nodes"][node]["body"]):
                if step["op"] == core.SET:
                    note(step["args"]["ops"], True, "nodes", node, "body", position)
                elif flag := actions.flag_of(step):
                    note([{"flag": flag, "op": "set", "value": 0}], True, "nodes", node, "body", position)
                for _, condition in conditions_of(step):
                    note(flag_tests(condition), False, "nodes", node, "body", position)
        for position, edge in enumerate(document.graph["edges"]):
            if "when" in edge:
                note(flag_tests(edge["when"]), False, "edges", position)
    return uses


def flag_layouts(documents: Iterable[Document], is_wanted: Callable[[str], bool]) -> dict[str, FlagLayout]:
    """Raises PexgraphError for each number that 32 bits would change."""
    return _lay_out({flag: uses for flag, uses in _uses(documents).items() if is_wanted(flag)})


def story_layouts(story: Linked) -> dict[str, FlagLayout]:
    """Likewise, with the story's variables."""
    uses = _uses(story.documents)
    for flag, variable in story.variables.items():
        own = uses.setdefault(flag, [])
        document, path = (own[0].document, own[0].path) if own else (story.documents[0], ())
        own += (_Use("set", value, True, document, path) for value in story.strings.get(flag, [variable.start]))
    layouts = _lay_out(uses)
    spellings: dict[str, set[str]] = {}  # a copy takes a spelling's rank with it, so all variables rank them alike
    for flag in story.strings:
        for folded, alike in layouts[flag].spellings.items():
            spellings.setdefault(folded, set()).update(alike)
    for flag, variable in story.variables.items():
        layout = layouts[flag]
        layout.spellings = {folded: sorted(spellings.get(folded, alike)) for folded, alike in layout.spellings.items()}
        layout.start, layout.range = variable.start if variable.is_declared else None, variable.bounds
        layout.is_stepped = True
    return layouts


def _lay_out(all_uses: dict[str, list[_Use]]) -> dict[str, FlagLayout]:
    layouts: dict[str, FlagLayout] = {}
    faults: list[Diagnostic] = []
    for flag, uses in sorted(all_uses.items()):
        layout = layouts[flag] = FlagLayout(is_stepped=any(use.op in ("add", "toggle") for use in uses))
        if any(isinstance(use.value, bool) for use in uses):
            layout.types.append("Bool")
        if numbers := [(use.value, use) for use in uses if not isinstance(use.value, bool | str | None)]:
            for use, why, remedy in _lay_out_numbers(layout, numbers):
                place = use.document.place(*use.path)
                if is_generated(flag) or is_generated(use.document.graph["id"]):
                    message = "this IR was expanded from a story, and computes with more than 32 bits"
                    raise refusal(
                        "PEX_VALUE", message, place, "compile the .story itself, which uses Papyrus's arithmetic"
                    )
                faults.append(Diagnostic("PEX_VALUE", f"{use.value} for {flag} {why}", place, remedy))
        for text in sorted({use.value for use in uses if isinstance(use.value, str)}):
            layout.spellings.setdefault(text.lower(), []).append(text)
        if layout.spellings:
            layout.types.append("String")
        layout.types = layout.types or ["Bool"]
    if faults:
        raise PexgraphError(*faults[:MAX_FAULTS_PER_FILE])
    return layouts


def _lay_out_numbers(layout: FlagLayout, numbers: list[tuple[float, _Use]]) -> list[tuple[_Use, str, str]]:
    written = [(number, use) for number, use in numbers if use.is_write]
    has_sums = any(use.op == "add" for _, use in written)
    if all(number == int(number) for number, _ in written or numbers):
        layout.types.append("Int")
        layout.bounds = (INT_MIN, INT_MAX) if has_sums else None
        remedy = f"keep it between {INT_MIN:,} and {INT_MAX:,}"
        return [
            (use, "does not fit in Papyrus's 32-bit int", remedy) for number, use in written if not is_int32(number)
        ]
    layout.types.append("Float")
    remedy = "count in whole numbers, such as tenths or cents"
    if faults := [use for number, use in numbers if abs(number) > 1e38 or shortest(float32(float(number))) != number]:
        return [(use, "would change as a 32-bit float", remedy) for use in faults]
    neighbours: Iterable[tuple[float, float, _Use]]
    if has_sums:
        # Sums stay the same in 32 bits only on a grid of halves, quarters and so on, and only so far along it.
        step = max(_FINEST_STEP, min(1 / float(number).as_integer_ratio()[1] for number, _ in written))
        layout.bounds = (-step * 2**24, step * 2**24)
        if faults := [use for number, use in written if number % step or abs(number) > layout.bounds[1]]:
            return [(use, "would drift when it is summed in 32-bit floats", remedy) for use in faults]
        neighbours = ((round(number / step) * step, number, use) for number, use in numbers)
    else:
        ordered = sorted(numbers, key=lambda pair: pair[0])
        neighbours = ((low, high, use) for (low, _), (high, use) in pairwise(ordered))
    return [
        (use, f"is too close to {other} for Papyrus to tell them apart", remedy)
        for other, number, use in neighbours
        if number != other and abs(float32(number) - float32(other)) < _NEAREST
    ]
