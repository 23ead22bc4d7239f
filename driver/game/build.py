"""What one compile of a story takes from other files."""

from collections.abc import Iterator, Sequence

from ..files.output import Output
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, Place, warning
from ..middle.graph.actions import Form
from ..middle.lock.pins import LockUpdate
from ..middle.rich.link import Linked
from ..options import Options
from .headers import earlier_script
from .lock_file import StoryLock


class Build:
    """Its lock, and the records that it names by editor id."""

    def __init__(self, source: Linked, folders: Sequence[str], forms: dict[tuple[str, str], Form]) -> None:
        """`source` is not translated, so that all languages have the same names. Raises PexgraphError."""
        self._lock = StoryLock(source.documents, folders)
        self.namespace, self.pins = self._lock.namespace, LockUpdate(source.documents, self._lock.old)
        self.forms = forms

    def warnings(self, scripts: list[Script], output: Output, compiled: str, options: Options) -> Iterator[Diagnostic]:
        """With no lock, only the scripts in `output` tell of an earlier version. `compiled` begins their targets."""
        yield from self.pins.warnings
        for script in scripts if self._lock.old is None else ():
            path = output.find(f"{compiled}{script.name}.pex")
            earlier, kept = earlier_script(path, options), {each.name for each in script.objects[0].variables}
            variables = (each.name for item in (earlier.objects if earlier else ()) for each in item.variables)
            if lost := [each[2:-4] for each in variables if each.startswith("::once_") and each not in kept]:
                message = f"there is no lock file, and saves made with this script lose their {', '.join(lost[:5])}"
                remedy = "restore the lock file; or delete the new one, and compile the earlier story first"
                yield warning("UPDATE_NO_LOCK", message, Place(path or ""), remedy)

    def save(self, warnings: list[Diagnostic]) -> str:
        return self._lock.save(self.pins.lock, warnings)
