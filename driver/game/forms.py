"""Looks up, in the plugins of `--plugin`, the records that a story names by editor id."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ..frontend.plugin.reader import open_plugins
from ..middle.diagnostics import Diagnostic
from ..middle.graph.actions import Form
from ..middle.graph.ir import Document
from ..middle.plugin.editor_ids import find_forms
from ..options import Options, plugins_encoding


def named_forms(story: Sequence[Document], options: Options, warnings: list[Diagnostic]) -> dict[tuple[str, str], Form]:
    """Raises PexgraphError."""
    paths = [*map(Path, options.plugins)]
    with closing(open_plugins(paths, plugins_encoding(options), options.plugin_language, warnings)) as plugins:
        return find_forms(story, plugins)
