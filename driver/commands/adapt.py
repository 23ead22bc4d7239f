"""`adapt`: a whole mod as one written story."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..backend.adapted.papyrus import Quoter
from ..backend.adapted.printer import Printed, print_file
from ..backend.adapted.report import Report, make_report
from ..backend.adapted.report_markdown import report_files
from ..files.inputs import Source
from ..files.mod_folder import ModInputs, find_mod
from ..files.output import Output, open_output
from ..files.read import as_warnings, load_bindings, read_script
from ..files.record.model import ADAPTED, Owner, stage_batch
from ..files.record.writer import RecordedOutput
from ..frontend.plugin.reader import open_plugins
from ..frontend.story.reader import read_story
from ..middle.adapt.form.draft import MAIN, WORLD
from ..middle.adapt.hub import BACK, CHANGE, STOP
from ..middle.adapt.pipeline import Adapted, adapt_mod
from ..middle.bytecode.script import ScriptObject
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, count, warning
from ..middle.plugin.content.mod import Mod
from ..middle.rich.link import link
from ..options import Options, Paths, Result, StrPath, plugins_encoding
from ..runtime.survey import HubPolicy, survey
from ..workers import rare_collections

_STEPS, _STEPS_FOR_A_LINE = 3000, 16  # that the plays for the report may take
_STACK = 20_000  # frames: each Papyrus call within a call takes a few dozen


def adapt(inputs: Paths, output: StrPath, options: Options | None = None) -> Result:
    """Adapts a mod's folder, or its plugins, archives and scripts, into a story in the folder `output`."""
    options, root, result = options or Options(), os.fspath(output) or os.curdir, Result("adapted nothing")
    try:
        files = find_mod(inputs, options, root, result.diagnostics)
        protected = [*files.plugins, *files.masters, *(source.path for source in files.scripts), options.bindings or ""]
        with open_output(root, protected, exclusive=True) as opened, rare_collections(), _deep_stack():
            try:
                _adapt(files, opened, options, result)
            finally:
                result.written = [*map(Path, opened.written)]
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
    return result


@contextmanager
def _deep_stack() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _adapt(files: ModInputs, output: Output, options: Options, result: Result) -> None:
    diagnostics, file = result.diagnostics, str(options.bindings)
    bindings = load_bindings(options)
    paths, own = [*files.masters, *files.plugins], {path.name.lower() for path in files.plugins}
    with closing(open_plugins(paths, plugins_encoding(options), options.plugin_language)) as plugins:
        mod = Mod(plugins, own, diagnostics)
    scripts = _read_scripts(files.scripts, options, diagnostics)
    adapted = adapt_mod(mod, scripts, bindings, files.voices)
    diagnostics += (found for plugin in mod.plugins for found in plugin.header.origin.texts.warnings())
    for name in adapted.unused_bindings:
        diagnostics.append(warning("BINDINGS_UNUSED", f"nothing in the story uses the binding of {name}", Place(file)))
    quoter = Quoter(scripts)
    printed = [print_file(own, options.namespace, quoter) for own in adapted.files]
    report = _report(adapted, printed, [path.name for path in files.plugins], options.namespace, diagnostics)
    texts = {own.path: own.text().encode() for own in printed} | report_files(report)
    recorded, owner = RecordedOutput(output, options, diagnostics), Owner(ADAPTED, options.namespace)
    recorded.add({owner: stage_batch(output.staging, texts.items())})
    recorded.drop(target for target, entry in recorded.record.entries.items() if entry.owner.kind == ADAPTED)
    recorded.commit()
    start = f"adapted {', '.join(report.plugins)} to {count(len(printed), 'story file')} in {output.root}"
    result.summary = "; ".join(filter(None, [start, recorded.summary(), report.headline()]))


def _read_scripts(sources: list[Source], options: Options, diagnostics: list[Diagnostic]) -> list[ScriptObject]:
    """Of two with one name, the first counts. One that cannot be read is a gap, like one that was not given."""
    scripts: dict[str, ScriptObject] = {}
    for source in sources:
        try:
            for script in read_script(source, options).script.objects:
                scripts.setdefault(script.name.lower(), script)
        except PexgraphError as error:
            diagnostics += as_warnings(error.diagnostics)
    return list(scripts.values())


def _report(
    adapted: Adapted, printed: list[Printed], plugins: list[str], namespace: str, diagnostics: list[Diagnostic]
) -> Report:
    """It plays the story as it was printed, so the figures are what a reader would get."""
    story = link([own for file in printed for own in read_story(file.text().encode(), file.path, namespace)])
    goals = [f"{namespace}:{quest.flag.name}" for quest in adapted.quests if quest.flag]
    budget = _STEPS + _STEPS_FOR_A_LINE * sum(len(file.lines) for file in printed)
    hubs = {
        f"{namespace}:{file.graph}"
        for file in adapted.files
        if not file.folder and file.graph.startswith((MAIN, WORLD))
    }
    played = survey(story, f"{namespace}:{MAIN}", goals, HubPolicy(hubs, (STOP, BACK), (CHANGE,)), budget)
    diagnostics += dict.fromkeys(as_warnings(played.faults))
    documents = {document.graph["id"]: document for document in story.documents}
    places = [documents[graph].place("nodes", node, "body", at) for graph, node, at in played.steps]
    places += (documents[graph].place("edges", edge) for graph, edge in played.options)
    reached = {(place.file, place.line or 0) for place in places}
    completed = {goal.partition(":")[2] for goal in played.goals}
    return make_report(adapted, printed, plugins, reached, completed, (played.plays, played.choices))
