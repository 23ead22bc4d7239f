"""What one compile of a story takes from other files."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from ..frontend.plugin.reader import open_plugins
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, Place, warning
from ..middle.lock.pins import LockUpdate
from ..middle.plugin.editor_ids import find_forms
from ..middle.rich.link import Linked
from ..options import Options, plugins_encoding
from .headers import earlier_script, existing
from .lock_file import StoryLock


class Build:
    """Its lock, and the records that it names by editor id."""

    def __init__(self, source: Linked, folders: Sequence[str], options: Options, warnings: list[Diagnostic]) -> None:
        """`source` is not translated, so that all languages have the same names. Raises PexgraphError."""
        self._lock = StoryLock(source.documents, folders)
        self.namespace, self.pins = self._lock.namespace, LockUpdate(source.documents, self._lock.old)
        paths = [*map(Path, options.plugins)]
        with closing(open_plugins(paths, plugins_encoding(options), options.plugin_language, warnings)) as plugins:
            self.forms = find_forms(source.documents, plugins)

    def doubts(self, scripts: list[Script], folder: str, options: Options) -> Iterator[Diagnostic]:
        """With no lock, the scripts that are in `folder` are the only trace of an earlier version."""
        yield from self.pins.warnings
        for script in scripts if self._lock.old is None else ():
            earlier, kept = earlier_script(script, folder, options), {each.name for each in script.objects[0].variables}
            variables = (each.name for item in (earlier.objects if earlier else ()) for each in item.variables)
            if lost := [each[2:-4] for each in variables if each.startswith("::once_") and each not in kept]:
                message = f"there is no lock file, and saves made with this script lose their {', '.join(lost[:5])}"
                remedy = "restore the lock file; or delete the new one, and compile the earlier story first"
                yield warning("UPDATE_NO_LOCK", message, Place(existing(folder, f"{script.name}.pex")), remedy)

    def save(self, warnings: list[Diagnostic]) -> str:
        return self._lock.save(self.pins.lock, warnings)
