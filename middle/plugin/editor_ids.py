"""Finds the records that a story's actions name by editor id."""

from collections.abc import Iterable, Sequence
from pathlib import PurePath

from ..diagnostics import Diagnostic, PexgraphError, did_you_mean
from ..graph import actions
from ..graph.actions import ACTIONS, Form
from ..graph.ir import Document
from ..limits import MAX_FAULTS_PER_FILE
from .forms import FormId
from .tree import DELETED, Group, Plugin, records_in

_TYPES = frozenset(kind.encode() for action in ACTIONS.values() for kind in action.types)


def find_forms(story: Sequence[Document], plugins: Iterable[Plugin]) -> dict[tuple[str, str], Form]:
    """By the action and the editor id. The plugins are read only if there is one. Raises PexgraphError."""
    named = [(op, name, d, path) for op, name, d, path in actions.named_records(story) if isinstance(name, str)]
    known, forms, faults = _records(plugins) if named else {}, {}, list[Diagnostic]()
    for op, editor_id, document, path in named:
        action = ACTIONS[op]
        _, kind, form = known.get(editor_id.lower(), ("", "", None))
        if form and kind in action.types:
            forms[op, editor_id] = form
        elif len(faults) < MAX_FAULTS_PER_FILE:
            others = (spelled for spelled, other_kind, _ in known.values() if other_kind in action.types)
            word = op.removeprefix(actions.PREFIX)
            cause = f"{editor_id} is a {kind} record" if form else f"no --plugin has {editor_id}"
            message = f"{cause}, and '{word}' needs its {action.record}"
            remedy = did_you_mean(editor_id, others) or "give its plugin with --plugin, or write Plugin.esp:FORMID"
            place = document.place(*path, "args", action.record)
            faults.append(Diagnostic("ACTION_NO_RECORD", message, place, remedy))
    if faults:
        raise PexgraphError(*faults)
    return forms


def _records(plugins: Iterable[Plugin]) -> dict[str, tuple[str, str, Form]]:
    """Each one's editor id and type too. As in the game, the last plugin wins."""
    found: dict[FormId, tuple[str, str, Form]] = {}
    for plugin in plugins:
        files = {name.lower(): name for name in (*plugin.masters, PurePath(plugin.header.origin.file).name)}
        for record in records_in(each for each in plugin.members if isinstance(each, Group) and each.label in _TYPES):
            if record.type in _TYPES and not record.is_placeholder:
                form = record.form
                found.pop(form, None)
                if not record.flags & DELETED:
                    spelled = Form(files.get(form.plugin, form.plugin), form.local_id)
                    found[form] = record.editor_id, record.type.decode(), spelled
    return {entry[0].lower(): entry for entry in found.values()}
