"""What is written for a story that is to run in a game."""

from .middle.diagnostics import Diagnostic
from .middle.games import Game
from .middle.ir import Document
from .middle.lower.story import lower_story
from .middle.script import Script
from .options import Options


def story_files(
    story: list[Document], game: Game, host_game: Game, given: set[str], options: Options, warnings: list[Diagnostic]
) -> tuple[list[Script], dict[str, bytes]]:
    """The scripts to write, and other files by their paths. `given` are the run's other scripts, in lower case."""
    scripts, doubts = lower_story(story, game) if story else ([], [])
    warnings += doubts
    for script in scripts:
        script.encoding = options.encoding
    return scripts, {}
