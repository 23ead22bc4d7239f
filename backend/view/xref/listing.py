"""A graph's .story text, and the lines of it on which its instructions and words stand."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ....middle.graph import core, ir
from ....middle.graph.ir import Json, Step
from ....middle.rich import model
from ...story.printer import story_lines
from ...story.spelling import step_text, text_text
from ..annotated import AnnotatedGraph


class Spot(NamedTuple):
    node: str
    step: int = 0  # its instruction, counted from 1; 0 for the whole node
    offset: int = 0  # its line among those of the author's node, whose heading is 0


class Words(NamedTuple):
    """What a reader sees of a line, a prompt or a button."""

    spot: Spot
    speaker: str
    text: str


class StoryListing:
    def __init__(self, item: AnnotatedGraph) -> None:
        self._graph, self._namespace = item.graph, ir.namespace_of(item.graph["id"])
        self.lines = story_lines(item.linked[0] if item.linked else item.graph)
        self._of_node: dict[str | None, list[str]] = defaultdict(list)
        for node, line in self.lines:
            self._of_node[node].append(line)

    def spot_of(self, node: str, position: int, step: Step) -> Spot:
        """For the first of its kind in the node."""
        bare = {key: value for key, value in step.items() if key not in ("label", "when")}
        start = step_text(bare, self._namespace)
        found = (at for at, line in enumerate(self._lines_of(node)) if line.lstrip().startswith(start))
        return Spot(node, position + 1, next(found, 0))

    def words(self) -> Iterator[Words]:
        last: dict[int, int] = {}  # the line last found in each written node, so that a repeated text finds its own
        for node, position, step in ir.steps(self._graph):
            for speaker, texts in _texts(step):
                lines, spelled = self._lines_of(node), text_text(texts[0], self._namespace)
                start = last.get(id(lines), 0) + 1
                # The parts of a node need not come in the order of its lines.
                order = (at % len(lines) for at in range(start, start + len(lines)))
                offset = last[id(lines)] = next((at for at in order if spelled in lines[at]), 0)
                for text in filter(None, map(ir.plain_text, texts)):
                    yield Words(Spot(node, position + 1, offset), ir.plain_text(speaker), text)

    def _lines_of(self, node: str) -> list[str]:
        return self._of_node.get(node) or self._of_node[model.written_node(node)]


def _texts(step: Step) -> Iterator[tuple[ir.Text | None, list[ir.Text]]]:
    """The speaker and the texts of each line that the instruction is printed on."""
    args: Json = step.get("args", {})
    if step["op"] == core.SAY:
        yield args.get("speaker"), [args["text"]]
    elif step["op"] == model.VARY and args["mode"] != "shuffle":  # which has a node for each text
        yield args.get("speaker"), args["texts"]
    elif step["op"] == core.CHOICE:
        yield from (
            (None, [text]) for text in (args.get("prompt"), *(each["text"] for each in args["options"])) if text
        )
