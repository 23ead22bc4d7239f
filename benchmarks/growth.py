"""Each command on an input, and on ten times as much of it: scripts, dialogue records, story lines or flags."""

import shutil
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import polib
from growing_mods import PLUGIN, dialogue_mod, greetings_mod, scripted_mod
from growing_stories import story_of_flags, story_of_lines

import pexgraph

FACTOR = 10
_PORTING = "{input} --plugin {plugin}"
_OF_SCRIPTS = {
    "compile to Papyrus source": "compile {input} --to psc -o {out}",
    "compile to .pas": "compile {input} --to pas -o {out}",
    "port to .story": f"compile {_PORTING} --to story -o {{out}}",
    "check": "check {input}",
    "verify": f"verify {_PORTING}",
    "adapt": "adapt {input} -o {out}",
    "strings": f"strings {_PORTING} -o {{out}}/texts.po",
    "view": f"view {_PORTING} -o {{out}}/page.html",
}
_OF_DIALOGUE = {work: _OF_SCRIPTS[work] for work in ("adapt", "port to .story")}
_TO_THE_GAME = {
    "compile to PEX": "compile {input} --to pex -o {out}",
    "compile to a mod": "compile {input} --to mod -o {out}",
}
_OF_STORIES = {
    "check": "check {input}",
    "fmt": "fmt {input} --check",
    "compile to IR": "compile {input} --to ir -o {out}",
    "compile to .story": "compile {input} --to story -o {out}",
    "compile to IR, translated": "compile {input} --to ir --lang {translation} -o {out}",
    "strings to PO": "strings {input} -o {out}/texts.po",
    "strings to CSV": "strings {input} -o {out}/texts.csv",
    "strings over an earlier PO": "strings {input} -o {out}/earlier.po",
    "play": "play {input} --choose {answers}",
    "test": "test {input} {playthrough}",
    # It fails unless the search is complete, and has so much time that the clock cuts no part of it short.
    "explore": "explore {input} --strict --time 600",
    "view": "view {input} -o {out}/page.html",
    "view --reader": "view {input} --reader -o {out}/page.html",
}
# What grows, how many of it the small input has, and the commands.
TABLE = (
    ("scripts", 60, _OF_SCRIPTS),
    ("dialogue records", 500, _OF_DIALOGUE),
    ("greetings in one topic", 200, {"adapt": _OF_SCRIPTS["adapt"]}),
    ("story lines", 1_050, _OF_STORIES | _TO_THE_GAME),
    ("flags", 200, _OF_STORIES),
    ("flags", 48, _TO_THE_GAME),  # a script has room for about 500
)


class Run(NamedTuple):
    arguments: list[str]  # after `pexgraph`. It ends with the status 0
    prepare: Callable[[], None]  # to be called before each run, since a run leaves files that the next would read


class Case(NamedTuple):
    name: str
    small: Run
    large: Run


def cases(scratch: Path, out: Path) -> Iterator[Case]:
    """Inputs are made in `scratch`, as they are first needed. The commands write to the folder `out`."""

    @cache
    def made(unit: str, size: int) -> dict[str, str]:
        folder = scratch / f"{unit}-{size}".replace(" ", "-")
        return {"input": str(folder / "input"), "out": str(out), **_MAKERS[unit](size, folder / "input")}

    def run(command: str, parts: dict[str, str]) -> Run:
        return Run([word.format_map(parts) for word in command.split()], partial(_prepare, parts, command))

    for unit, size, commands in TABLE:
        for work, command in commands.items():
            small, large = (run(command, made(unit, each)) for each in (size, FACTOR * size))
            yield Case(f"{FACTOR * size:,} {unit} / {size:,}, {work}", small, large)


def _prepare(parts: dict[str, str], command: str) -> None:
    shutil.rmtree(parts["out"], ignore_errors=True)
    Path(parts["out"]).mkdir()
    for lock in Path(parts["input"]).glob("*.pexgraph.lock"):
        lock.unlink()
    if "earlier.po" in command:
        shutil.copy(parts["earlier"], parts["out"])


def _mod(make: Callable[[int, Path], None], size: int, folder: Path) -> dict[str, str]:
    make(size, folder)
    return {"plugin": str(folder / PLUGIN)}


def _story(make: Callable[[int, Path], list[str]], size: int, folder: Path) -> dict[str, str]:
    """Beside the story go a playthrough, a whole translation, and that of a draft in which a tenth was different."""
    picks = make(size, folder)
    playthrough, translation, earlier = (folder.with_name(name) for name in ("through.play", "de.po", "earlier.po"))
    playthrough.write_text("".join(f"> {pick}\n" for pick in picks) + "@end\n")
    pexgraph.strings(folder, translation)
    catalog = polib.pofile(str(translation))
    for entry in catalog:
        entry.msgstr = f"Auf Deutsch: {entry.msgid}"
    catalog.save()
    for entry in catalog[::10]:
        entry.msgid += " Or so."
    catalog.save(str(earlier))
    files = {"playthrough": playthrough, "translation": translation, "earlier": earlier}
    return {"answers": ",".join("1" * len(picks))} | {name: str(path) for name, path in files.items()}


_MAKERS: dict[str, Callable[[int, Path], dict[str, str]]] = {
    "scripts": partial(_mod, scripted_mod),
    "dialogue records": partial(_mod, dialogue_mod),
    "greetings in one topic": partial(_mod, greetings_mod),
    "story lines": partial(_story, story_of_lines),
    "flags": partial(_story, story_of_flags),
}
