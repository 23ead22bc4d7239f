"""The stage of `play --json`."""

import json
from collections.abc import Mapping

from ..middle.graph import ir
from ..middle.graph.ir import FlagValue, Json, Text
from ..runtime.player import Option
from .console import ConsoleStage


class JsonStage(ConsoleStage):
    def emit(self, event: Json) -> None:
        print(json.dumps(event))  # all ASCII, so that no console's code page can damage it

    def show_line(self, speaker: Text | None, text: Text, voice: str | None) -> None:
        if voice is not None:
            self.emit({"event": "voice", "voice": voice})
        self.emit({"event": "say", "speaker": ir.plain_text(speaker) or None, "text": ir.plain_text(text)})

    def show_direction(self, event: Json) -> None:
        # A compiled story has its arguments' keys in order.
        self.emit(event | ({"args": json.loads(json.dumps(event["args"], sort_keys=True))} if "args" in event else {}))

    def show_options(self, prompt: Text | None, options: list[Option]) -> None:
        if prompt is not None:
            self.emit({"event": "prompt", "text": ir.plain_text(prompt)})
        for number, option in enumerate(options, 1):
            if not option.enabled:
                self.emit({"event": "hint", "option": number, "text": ir.plain_text(option.hint)})

    def show_chosen(self, options: list[Option], number: int, was_typed: bool) -> None:
        self.emit({"event": "choice", "options": _texts(options), "chosen": number})

    def show_flags(self) -> None:
        self.emit({"event": "flags", "flags": self.flags()})

    def show_question(self, options: list[Option], complaint: str) -> None:
        self.emit({"event": "ask", "options": _texts(options)})

    def show_end(self, flags: Mapping[str, FlagValue], fault: str | None) -> None:
        if fault:
            self.emit({"event": "fault", "code": fault})
        self.emit({"event": "end", "flags": flags})


def _texts(options: list[Option]) -> list[str]:
    return [ir.plain_text(option.text) for option in options]
