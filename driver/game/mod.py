"""`compile --to mod`: the files of a Data folder."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..backend.pex import write_pex
from ..backend.plugin.story import GAMES, is_as_written, master_of, write_plugin
from ..files.disk import read_file
from ..files.output import Output
from ..middle.bytecode.games import SKYRIM, Game
from ..middle.diagnostics import Diagnostic, Place, count, refusal, warning
from ..middle.graph import actions
from ..middle.graph.ir import DEFAULT_NAMESPACE
from ..middle.language.catalog import PHRASES, Translation
from ..middle.limits import MAX_PLUGIN_BYTES
from ..middle.lower.cells import LoweringError
from ..middle.lower.mod.lowering import lower_mod
from ..middle.lower.mod.model import StoryMod, Wording
from ..middle.lower.mod.texts import Texts
from ..middle.plugin.texts import WESTERN, is_english
from ..middle.rich.link import Linked
from ..options import Options, plugins_encoding
from .build import Build
from .headers import header_files

SCRIPTS = "Scripts/"


class ModFiles(NamedTuple):
    files: dict[str, bytes]
    summary: str


def mod_files(
    story: Linked,
    game: Game,
    build: Build,
    translation: Translation,
    options: Options,
    warnings: list[Diagnostic],
    output: Output,
) -> ModFiles:
    """Raises PexgraphError."""
    if game not in GAMES:
        message = f"pexgraph writes mods for {' and '.join(each.title for each in GAMES)}, and not for {game.title}"
        raise refusal("MOD_GAME", message, remedy="compile it --to pex, with a host of your own")
    if build.namespace == DEFAULT_NAMESPACE:
        message = f"the mod is named after the default namespace, {DEFAULT_NAMESPACE}, as others may be"
        warnings.append(warning("MOD_NAME", message, Place(story.documents[0].file), "write graph yourname:main"))
    code = re.fullmatch("([a-z]{2})([-_@].*)?", translation.name, re.IGNORECASE)  # a file may be named like fr.json
    language = options.plugin_language or (code[1] if code else translation.language)
    encoding = plugins_encoding(options) or (WESTERN if is_english(language) else "utf-8")
    title = options.title or re.sub("[_.-]+", " ", build.namespace).title()
    mod = StoryMod(build.namespace, game, encoding, _wording(title, translation, Texts(story, encoding)))
    scripts, own_scripts, lowering_warnings = lower_mod(story, mod, build.pins, build.forms)
    warnings += _other_games(story, game)
    there = output.find(mod.plugin)  # perhaps a link that a mod manager has left, and that leads nowhere
    if there and os.path.exists(there) and not is_as_written(read_file(there, MAX_PLUGIN_BYTES)):
        if not options.force:
            message = "this plugin is not as pexgraph wrote it, so nothing was written"
            raise refusal(
                "MOD_EDITED", message, Place(there), "keep your changes in a patch of your own; then give --force"
            )
        output.back_up(mod.plugin)
    files = {mod.plugin: write_plugin(mod)}
    for script in (*scripts, *own_scripts):
        script.encoding = options.encoding
        files[f"{SCRIPTS}{script.name}.pex"] = write_pex(script, story.documents[0].file)
    headers = "Source/Scripts/" if game is SKYRIM else f"{SCRIPTS}Source/User/"
    warnings += [*lowering_warnings, *build.warnings(scripts, output, SCRIPTS, options)]
    files |= header_files(scripts, output, SCRIPTS, headers, options, warnings)
    size = "light" if mod.is_light else "full"
    return ModFiles(files, f"{mod.plugin} is a {size} plugin with {count(len(mod.messages), 'message')} in {encoding}")


def _wording(title: str, translation: Translation, texts: Texts) -> Wording:
    try:
        return Wording(*map(texts.plain, (title, *map(translation.phrase, PHRASES))))
    except LoweringError as error:
        message = f"{error.args[0]}, which is in the title, or in a translated button or book"
        raise refusal("PEX_CANNOT_SAY", message, remedy=error.args[1]) from None


def _other_games(story: Linked, game: Game) -> Iterator[Diagnostic]:
    masters = {master_of(other).lower(): other for other in GAMES if other is not game}
    for _, record, document, path in actions.named_records(story.documents):
        if isinstance(record, actions.Form) and (other := masters.pop(record.plugin.lower(), None)):
            message = f"{record.plugin} is not in {game.title}, so this does nothing there"
            yield warning(
                "ACTION_NO_RECORD", message, document.place(*path), f"for that game, give --game {other.name}"
            )
