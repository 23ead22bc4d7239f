"""Renames a graph, node, label or flag in all of a story, or says why not.

Nothing here knows every place where a name could be misread. The edited files are read again, and the rename is made
only if each name in them then means what it did.
"""

import os
import re
from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

from lsprotocol import types

from ...files.disk import read_file, walk
from ...frontend.playthrough import read_playthrough
from ...frontend.story.syntax.words import QUOTES, is_misspelt_value
from ...grammar.story_terms import FLAG_KEYWORDS, WORD, quote
from ...middle.diagnostics import PexgraphError
from ...middle.graph import ir
from ...middle.limits import MAX_TEXT_FILE_BYTES
from ...middle.playthrough import SUFFIX as PLAYTHROUGH
from ...middle.rich.model import MARK
from ...middle.rich.start import is_named_first
from ...packs.stored import stored_script
from ..files import File
from ..names.model import Mention, Symbol
from ..project import Project
from .cursor import Cursor, Refusal

Edits = dict[File, list[types.TextEdit]]


class Renamed(NamedTuple):
    edits: Edits
    warnings: list[str]


def prepare_rename(cursor: Cursor) -> types.PrepareRenamePlaceholder:
    mention, symbol = _target(cursor)
    written = cursor.file.text.line(cursor.line)[mention.span.column - 1 : mention.span.end_column - 1]
    return types.PrepareRenamePlaceholder(
        cursor.file.text.range(mention.span), written if cursor.file.suffix == ".pas" else symbol.name
    )


def rename(cursor: Cursor, wanted: str) -> Renamed:
    project, (_, old), is_assembly = cursor.project, _target(cursor), cursor.file.suffix == ".pas"
    name = wanted.strip().removesuffix(":") if is_assembly else _valid_name(old, wanted.strip())
    new = _with_name(old, name.lower() if is_assembly else name)
    if new != old:
        _refuse_a_collision(project, new, name)
    misreadings = []
    for in_backticks in (False,) if is_assembly else (False, True):
        edits: Edits = {}
        for file, mention in project.mentions(old):
            edits.setdefault(file, []).append(_edit(file, mention, old, name, in_backticks))
        for own in edits.values():
            own.sort(key=lambda edit: (edit.range.start.line, edit.range.start.character))
        if not (misreading := _misreading(project, edits, old, new)):
            return Renamed(edits, _warnings(project, old, new) if new != old else [])
        misreadings.append(misreading)
    raise Refusal(f"'{name}' cannot be the name of {old}: {misreadings[-1]}.")


def _where(file: File, line: int) -> str:
    return os.path.basename(file.path) + f", line {line}" * (file.suffix != ".json")


def _target(cursor: Cursor) -> tuple[Mention, Symbol]:
    """Refuses what cannot be renamed, whatever the new name."""
    if not (mention := cursor.mention()):
        raise Refusal("Put the cursor on the name of a graph, node, flag or label, on a line that has no error.")
    project = cursor.project
    symbol = project.meaning(mention)
    if reason := _hidden_use(project, symbol.name) or _fixed(project, symbol):
        raise Refusal(f"Cannot rename {symbol}: {reason}.")
    return mention, symbol


def _fixed(project: Project, symbol: Symbol) -> str | None:
    """Why the name is not the writer's to change."""
    mentions, namespace = list(project.mentions(symbol)), ir.namespace_of(symbol.path[0])
    own = {ir.namespace_of(each.path[0]) for each in project.declarations if each.kind == "graph"}
    if symbol not in project.declarations and symbol.kind != "flag":
        return "this story does not define it"
    if symbol not in project.declarations and namespace not in own:
        return f"it belongs to the namespace '{namespace}', which is not this story's"
    if MARK in symbol.name:
        return f"names with {MARK} in them are pexgraph's own"
    if symbol == Symbol("graph", (ir.init_id(namespace),)):
        return "a graph of that name is played before any other"
    if json := next((file for file, _ in mentions if file.suffix == ".json"), None):
        return f"it is also in {_where(json, 1)}, and IR is not edited. Turn that into a .story with compile --to story"
    stored = (stored_script(sidecar.path) for sidecar, _ in project.sidecars)
    of_scripts = {graph_id for script in stored for graph_id in (*script.graph_ids, script.init)}
    for file, mention in mentions:
        is_bound = symbol.kind == "flag" or mention.role == "declaration"
        if is_bound and (graph_id := file.names.scope_at(mention.span.line)[0]) in of_scripts:
            return f"{graph_id} is a script's graph, and its sidecar rests on the names in it"
    return None


def _hidden_use(project: Project, name: str) -> str | None:
    """A place that may have the name, and that could not be read."""
    for file in project.files:
        text, unread = file.text, file.names.unread
        if unread is None and (_may_spell(text.string, name) or (file.buffer is None and not text.string)):
            return f"{os.path.basename(file.path)} may use '{name}', and cannot be read. Mend that file first"
        if line := next((line for line in unread or () if _may_spell(text.line(line), name)), None):
            return f"{_where(file, line)} may use '{name}', and has an error. Mend that line first"
    return None


def _may_spell(text: str, name: str) -> bool:
    """As a word; or in a way that cannot be searched for: with escapes, or in another encoding."""
    unsearchable = r"\\u|\0" + r"|\ufffd" * (not name.isascii()) + r"|\\" * bool(re.search(r"[\\/`\"'“”「」]", name))
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)|{unsearchable}", text, re.IGNORECASE))


def _valid_name(old: Symbol, name: str) -> str:
    name = name[1:-1] if len(name) > 2 and name[0] == name[-1] == "`" else name
    if len(old.path) == 1:
        namespace = ir.namespace_of(old.path[0])
        name = name.removeprefix(f"{namespace}:")
        if ":" in name:
            raise Refusal(f"A rename keeps the namespace, '{namespace}'. Give a name with no colon.")
        if old.kind == "graph" and f"{namespace}:{name}" == ir.init_id(namespace):
            raise Refusal(f"A graph called '{name}' is played before any other. Choose another name.")
    if not re.fullmatch(ir.ID_PATTERN, name):
        raise Refusal(f"A name is 1 to {ir.MAX_ID_LENGTH} characters, with no space and no #.")
    if MARK in name:
        raise Refusal(f"Names with {MARK} in them are pexgraph's own. Choose another.")
    return name


def _with_name(symbol: Symbol, name: str) -> Symbol:
    *outer, last = symbol.path
    return Symbol(symbol.kind, (*outer, name if outer else f"{ir.namespace_of(last)}:{name}"))


def _refuse_a_collision(project: Project, new: Symbol, name: str) -> None:
    if taken := project.declarations.get(new):
        raise Refusal(f"There is already a {new.kind} '{name}', in {_where(taken[0], taken[1].span.line)}.")
    if used := next(project.mentions(new), None):
        raise Refusal(
            f"{_where(used[0], used[1].span.line)} already uses a {new.kind} '{name}', and would get this one."
        )
    if reason := _hidden_use(project, name):
        raise Refusal(f"'{name}' may be taken: {reason}.")


def _edit(file: File, mention: Mention, old: Symbol, name: str, in_backticks: bool) -> types.TextEdit:
    span, before, after = mention.word
    written = file.text.line(span.line)[span.column - 1 : span.end_column - 1]
    is_bare = file.suffix == ".pas" or written[0] not in QUOTES
    if mention.otherwise and old.kind == "node":  # a node's name can have a colon, which is then no namespace's
        before = ""
    word = before + name + after
    in_backticks |= old.kind == "flag" and (word in FLAG_KEYWORDS or is_misspelt_value(word))
    if not is_bare and written[0] != "`":
        word = quote(word)
    elif in_backticks or not (is_bare or WORD.fullmatch(word)):
        word = quote(word, "`")
    elif is_bare and before == mention.word.before:
        return types.TextEdit(file.text.range(mention.span), name)
    return types.TextEdit(file.text.range(span), word)


def _misreading(project: Project, edits: Edits, old: Symbol, new: Symbol) -> str | None:
    """What the edits would change, other than the name."""

    def expected(mention: Mention) -> Symbol:
        symbol = project.meaning(mention)
        is_inside = (symbol.kind == "flag") == (old.kind == "flag") and symbol.path[: len(old.path)] == old.path
        return Symbol(symbol.kind, new.path + symbol.path[len(old.path) :]) if is_inside else symbol

    changed = {file: file.with_text(file.text.edited(own)) for file, own in edits.items()}
    edited = project.with_files(changed)
    for file, same in zip(project.files, edited.files, strict=True):
        for before, after in zip_longest(file.names.mentions, same.names.mentions):
            line = (before or after).span.line
            if not (before and after and after.span.line == line and after.role == before.role):
                return f"{_where(file, line)} could not be read with it"
            if (meaning := edited.meaning(after)) != expected(before):
                return f"{_where(file, line)} would then mean {meaning}, in place of {project.meaning(before)}"
    for file, same in changed.items():
        known = Counter((line, code) for line, code, _ in _faults(file))
        for line, code, message in _faults(same):
            known[line, code] -= 1
            if known[line, code] < 0:
                return f"{_where(file, line)} would have an error: {message}"
    return None


def _faults(file: File) -> list[tuple[int, str, str]]:
    if file.suffix == ".pas":
        return [(line, "", "it could not be read") for line in file.names.unread or ()]
    try:
        file.graphs()
    except PexgraphError as error:
        return [(fault.place.line or 1, fault.code, fault.message) for fault in error.diagnostics]
    return []


def _warnings(project: Project, old: Symbol, new: Symbol) -> list[str]:
    """Of what may rest on the name, and is not a use that can be followed."""
    warnings = []
    if old.kind == "graph" and is_named_first(old.path[0]) != is_named_first(new.path[0]):
        warnings.append("A play starts at the graph called main or start. See that it still starts right.")
    if stale := [os.path.basename(path) for path in _playthroughs(project) if old.name.lower() in _named_by(path, old)]:
        warnings.append(f"Playthroughs are not edited, and these name '{old.name}': {', '.join(stale)}.")
    return warnings + [
        f"The extension in {_where(file, line)} is given the word '{symbol.name}', which was left as it is. "
        "See whether it means the flag."
        for file in project.files
        for symbol in (old, new)
        if symbol.kind == "flag" and (line := file.names.extension_words.get(symbol.path[0]))
    ]


def _playthroughs(project: Project) -> list[str]:
    folders = {os.path.dirname(file.path) for file in project.files if file.path != file.uri}
    found = {path for folder in folders for path in walk(folder, None, [])}
    return sorted(path for path in found if path.lower().endswith(PLAYTHROUGH))


def _named_by(path: str, like: Symbol) -> set[str]:
    """The playthrough's names of that kind, in lower case and without their namespaces."""
    try:
        playthrough = read_playthrough(read_file(path, MAX_TEXT_FILE_BYTES), path)
    except PexgraphError:
        return set()  # `test` reports it
    flags = [*playthrough.flags, *(cue.text for cue in playthrough.cues if cue.kind == "expect")]
    names = flags if like.kind == "flag" else (playthrough.graph or "").split("#") * (like.kind != "label")
    return {name.rpartition(":")[2].lower() for name in names}
