"""Times the language server from an editor's side: pygls's client, talking to a real `pexgraph lsp`."""

import asyncio
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.client import LanguageClient

FILES, LINES = 20, 10_000
AT_REST, BUSY = "diagnostics after an edit", "diagnostics after an edit made during a check"
TRIALS, COMPLETION = "diagnostics of the trial compiles after an edit", "completion after an edit made during a check"
GOALS = {AT_REST: 0.2, BUSY: 0.2, TRIALS: 0.2, COMPLETION: 0.2}  # as shares of a cold `check`

_MAIN = """graph tale:main
const PRICE = 3
var coins = 5 in 0..20
var trust = 0 in -5..5

== hub
choice "Where now?"
{options}
  * "Home"
    end
-> hub

graph greeting

== start
Keeper: cycle "Evening." | "Back again?"
return
"""
_CHAPTER = "graph tale:chapter{chapter}\n{declarations}\n{scenes}\n== scene{last}\nreturn\n"
_SCENE = """== scene{n}
bg bg/room{n}.png ms=300
"The door of room {n} stands open, and somebody has been at the lamp."
Keeper: "You again." if {other}
Keeper: "There was a time when I would have asked what you wanted."
choice "What do you say in room {n}?"
  * "Pay for the lamp" if coins >= PRICE else disable "Too dear"
    set coins -= PRICE, {own} = true
    Keeper: $"That leaves you {{coins}}."
  * "Ask about the others" once
    call greeting
    if trust > 1 and not {own}
      Keeper: "They went up an hour ago, and they took the ladder."
    else
      Keeper: "What others?"
      set trust += 1
  * "Go on" -> scene{next} if visits(scene{n}) > 1
  * "Say nothing"
"She goes back to her ledger."
-> scene{n} if coins > 10 and trust < 0
-> scene{next}
"""


class Edit(NamedTuple):
    """Of one line in `file`. It causes a diagnostic with this code in another file, and undoing it cures that."""

    file: str
    old: str
    new: str
    code: str


# Neither is an error that would stop the checks early.
UNDECLARING = Edit("chapter2.story", "var met2_0 = false", "var met2_0_ = false", "LINT_UNDECLARED")
UNBOUNDING = Edit("main.story", "var coins = 5 in 0..20", "var coins = 5", "STORY_NO_RANGE")


def write_story(folder: Path) -> None:
    """A hub and its chapters, which share flags and a scene that they call."""
    rng, chapters = Random(0), range(1, FILES)
    scenes = range(LINES // len(chapters) // (_SCENE.count("\n") + 2) + 1)
    options = "\n".join(f'  * "Chapter {chapter}"\n    call chapter{chapter}' for chapter in chapters)
    (folder / "main.story").write_text(_MAIN.format(options=options))
    for chapter in chapters:
        flags = [f"met{chapter}_{n}" for n in scenes]
        others = [f"met{chapter % len(chapters) + 1}_{n} == {rng.choice(['true', 'false'])}" for n in scenes]
        text = _CHAPTER.format(
            chapter=chapter,
            declarations="".join(f"var {flag} = false\n" for flag in flags),
            scenes="\n".join(_SCENE.format(n=n, next=n + 1, own=flags[n], other=others[n]) for n in scenes),
            last=len(scenes),
        )
        (folder / f"chapter{chapter}.story").write_text(text)


class Session:
    def __init__(self, folder: Path) -> None:
        self.folder, self.client = folder, LanguageClient("benchmark", "1")
        self.codes: dict[str, set[object]] = {}
        self.arrival = asyncio.Event()
        self.versions: dict[str, int] = {}

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def take(params: types.PublishDiagnosticsParams) -> None:
            self.codes[params.uri] = {diagnostic.code for diagnostic in params.diagnostics}
            self.arrival.set()

    async def start(self, files: list[str]) -> None:
        await self.client.start_io(sys.executable, "-m", "pexgraph", "lsp")
        await self.client.initialize_async(
            types.InitializeParams(types.ClientCapabilities(), root_uri=self.folder.as_uri())
        )
        self.client.initialized(types.InitializedParams())
        for path in (self.folder / file for file in files):
            item = types.TextDocumentItem(path.as_uri(), "story", 0, path.read_text("utf-8"))
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await self.rest()

    async def rest(self) -> None:
        await self.client.protocol.send_request_async("pexgraph/checked")

    async def stop(self) -> None:
        await self.client.shutdown_async(None)
        self.client.exit(None)
        await self.client.stop()  # type: ignore[no-untyped-call]

    def send(self, edit: Edit, line: str) -> types.CompletionParams:
        """Puts this in the place of the edit's line. Returns the place at its end."""
        path = self.folder / edit.file
        number, uri = path.read_text("utf-8").split("\n").index(edit.old), path.as_uri()
        self.versions[uri] = self.versions.get(uri, 0) + 1
        extent = types.Range(types.Position(number, 0), types.Position(number + 1, 0))
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.versions[uri], uri),
                [types.TextDocumentContentChangePartial(extent, f"{line}\n")],
            )
        )
        return types.CompletionParams(types.TextDocumentIdentifier(uri), types.Position(number, len(line)))

    async def until(self, is_so: Callable[[], bool]) -> None:
        async with asyncio.timeout(60):
            while not is_so():
                self.arrival.clear()
                await self.arrival.wait()

    async def seconds_to_show(self, edit: Edit, is_made: bool) -> float:
        """From sending the edit, or its undoing, until another file's diagnostics reflect that."""
        own = (self.folder / edit.file).as_uri()

        def is_shown() -> bool:
            return any(edit.code in codes for uri, codes in self.codes.items() if uri != own)

        if is_shown() == is_made:
            raise SystemExit(f"{edit.code} does not depend on this edit")
        began = time.perf_counter()
        self.send(edit, edit.new if is_made else edit.old)
        await self.until(lambda: is_shown() == is_made)
        return time.perf_counter() - began

    async def seconds_to_complete(self, edit: Edit) -> float:
        """From sending a key, while the check of the last is under way."""
        began = time.perf_counter()
        found = await self.client.text_document_completion_async(self.send(edit, "var more = "))
        if not (isinstance(found, types.CompletionList) and found.items):
            raise SystemExit("nothing was offered")
        return time.perf_counter() - began


async def measure(
    folder: Path, repeats: int, early: Edit = UNDECLARING, late: Edit = UNBOUNDING
) -> dict[str, list[float]]:
    session, seconds = Session(folder), defaultdict[str, list[float]](list)
    await session.start([*{early.file, late.file}])
    for _ in range(repeats):
        seconds[AT_REST].append(await session.seconds_to_show(early, True))
        await asyncio.sleep(0.1)  # the trial compiles are now under way
        seconds[BUSY].append(await session.seconds_to_show(early, False))
        await session.rest()
        seconds[TRIALS].append(await session.seconds_to_show(late, True))
        await session.seconds_to_show(late, False)
        seconds[COMPLETION].append(await session.seconds_to_complete(early))
        session.send(early, early.old)
        await session.rest()
    await session.stop()
    return seconds
