"""The stage of `play` for people."""

import json
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import Any

import click

from ..middle.bytecode.opcodes import PEX_PREFIX
from ..middle.diagnostics import Diagnostic, printable
from ..middle.graph import core, ir
from ..middle.graph.ir import FlagValue, Json, Text
from ..middle.graph.spelling import literal_text
from ..runtime.player import Option
from ..runtime.rehearsal import shown_hint
from .console import KEYS_HELP, ConsoleStage

_COLORS = {"accent": "cyan", "success": "green", "warning": "yellow", "danger": "red", "neutral": "bright_black"}
_LONGEST_PAUSE = 5.0  # seconds
_WIDEST = 100

_Styled = tuple[str, dict[str, Any]]  # a character and how it looks


class TerminalStage(ConsoleStage):
    def __init__(self, choices: Iterable[int | str] = ()) -> None:
        super().__init__(choices)
        self._is_terminal = bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()
        self._rows = 0  # since the reader last had to answer
        self._has_asked = self._is_after_gap = False

    @property
    def _is_watched(self) -> bool:
        return self._is_terminal and not self.choices

    def notice(self, diagnostic: Diagnostic) -> None:
        """All are printed at the end, but a reader should not have to play that far to learn of a mistyped flag."""
        if self._is_terminal and (diagnostic.severity == "error" or diagnostic.code.startswith("PLAY_")):
            click.secho(str(diagnostic), fg="yellow", err=True)

    def begin(self, graph_id: str, flags: Callable[[], Mapping[str, FlagValue]]) -> None:
        super().begin(graph_id, flags)
        self._write(_styled(f"Playing {graph_id}", dim=True))
        self._write([])

    def show_line(self, speaker: Text | None, text: Text, voice: str | None) -> None:
        if self._is_watched and self._rows >= shutil.get_terminal_size().lines - 4:
            self._prompt(f"Enter for more, {KEYS_HELP} ")
            self.read_answer()
        name = [*_styled(speaker, bold=True, fg="bright_blue"), *_styled(": ")] if speaker else []
        self._write(name + _styled(text) + _styled(f" [{voice}]" if voice else "", dim=True), 2 if speaker else 0)

    def show_direction(self, event: Json) -> None:
        if event["event"] == "wait":
            words = f"wait {event['ms']} ms"
        elif event["event"] == "skip" and event["op"].startswith(PEX_PREFIX):
            words = f"skipped {_papyrus_step(event['op'], event['args'])}"
        else:
            args = (f" {key}={_spelled(value)}" for key, value in sorted(event["args"].items()))
            words = "skipped " * (event["event"] == "skip") + event["op"].removeprefix(core.PREFIX) + "".join(args)
        self._write(_styled(f"[{words}]", dim=True), 1)
        if event["event"] == "wait" and self._is_watched:
            time.sleep(min(event["ms"] / 1000, _LONGEST_PAUSE))

    def show_options(self, prompt: Text | None, options: list[Option]) -> None:
        self._write([])
        if prompt is not None:
            self._write(_styled(prompt, bold=True))
        for number, option in enumerate(options, 1):
            label = f"{number:>3}. "
            if option.enabled:
                self._write(_styled(label, fg="cyan") + _styled(option.text), len(label))
            else:
                hint = shown_hint(option.hint)
                self._write(_styled(f"{label}{ir.plain_text(option.text)} ({hint})", dim=True), len(label))

    def show_chosen(self, options: list[Option], number: int, was_typed: bool) -> None:
        if not (was_typed and self._is_terminal):
            self._write(_styled(f"> {number}"))
        self._write([])

    def show_flags(self) -> None:
        for line in [f"{flag} = {literal_text(value)}" for flag, value in self.flags().items()] or ["No flag is set."]:
            self._write(_styled(f"  {line}", dim=True), 4)

    def show_question(self, options: list[Option], complaint: str) -> None:
        if complaint or (self._is_terminal and not self._has_asked):
            self._write(_styled(complaint or f"Type a number, {KEYS_HELP}.", dim=True))
        self._has_asked = True
        self._prompt("> ")

    def show_end(self, flags: Mapping[str, FlagValue], fault: str | None) -> None:
        self._write([])
        if fault is None and not self.has_quit:
            self._write(_styled("The end.", dim=True))
        if self._is_terminal and self._has_asked and len(flags) > shutil.get_terminal_size().lines // 2:
            # Hundreds of them, as an adapted mod has, would push the story's last lines off the screen.
            self._write(_styled(f"  {len(flags):,} flags are set; f lists them at any choice.", dim=True))
        elif flags:
            self.show_flags()

    def _prompt(self, text: str) -> None:
        self._rows = 0
        if self._is_terminal:
            click.secho(text, nl=False, dim=True)

    def _write(self, characters: list[_Styled], indent: int = 0) -> None:
        """Breaks lines between words in a terminal, and elsewhere only where the text does."""
        if not characters and self._is_after_gap:
            return
        self._is_after_gap = not characters
        width = max(20, min(shutil.get_terminal_size().columns - 1, _WIDEST)) if self._is_terminal else sys.maxsize
        plain, start, margin = "".join(character for character, _ in characters), 0, ""
        for paragraph in plain.split("\n"):
            for row in textwrap.wrap(paragraph, width - indent, break_on_hyphens=False) or [""]:
                start = plain.index(row, start) + len(row)
                runs = groupby(characters[start - len(row) : start], key=lambda pair: pair[1])
                pieces = (("".join(character for character, _ in run), style) for style, run in runs)
                click.echo(margin + "".join(click.style(text, **style) if style else text for text, style in pieces))
                margin = " " * indent
                self._rows += 1


def _styled(text: Text, **base: Any) -> list[_Styled]:
    characters: list[_Styled] = []
    for run in text if isinstance(text, list) else [{"text": ir.plain_text(text)}]:
        style = base | ({"bold": True} if "bold" in run else {})
        style |= {"fg": _COLORS[run["color"]]} if "color" in run else {}
        lines = run["text"].replace("\r\n", "\n").replace("\t", "    ").split("\n")
        characters += ((character, style) for character in "\n".join(map(printable, lines)))
    return characters


def _papyrus_step(op: str, args: Json) -> str:
    """By the name and line that it has in the source. Its operands are mostly temporaries, of no use to a reader."""
    name = ".".join(args[key] for key in ("script", "function", "property") if isinstance(args.get(key), str))
    return (name or op) + (f", line {args['line']}" if "line" in args else "")


def _spelled(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
