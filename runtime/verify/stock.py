"""Plays a graph as a stock engine does, which skips what is optional, with its queries set to the game's answers."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any

from ...middle.graph.ir import FlagValue, Json
from .game import SeededGame, is_shown


class StockFlags(MutableMapping[str, FlagValue]):
    """Plain values, with none of Papyrus's conversions. Those that the play has not written come from `start`."""

    def __init__(self, start: Callable[[str], FlagValue]) -> None:
        self.start = start
        self.written: dict[str, FlagValue] = {}

    def __getitem__(self, flag: str) -> FlagValue:
        return self.written[flag] if flag in self.written else self.start(flag)

    def __setitem__(self, flag: str, value: FlagValue) -> None:
        self.written[flag] = value

    def __delitem__(self, flag: str) -> None:
        self.written.pop(flag, None)

    def __iter__(self) -> Iterator[str]:
        return iter(self.written)

    def __len__(self) -> int:
        return len(self.written)


class StockStage(SeededGame):
    """The same reader and the same rolls, with no game behind them."""

    story_flags: StockFlags
    answers: Mapping[str, FlagValue]  # for the flags that the report tells a story to set

    def log(self, *event: Any) -> None:
        if is_shown(event):
            super().log(*event)

    def roll(self) -> float:
        return self.draws.fraction(self.STEADY_ROLL)

    def provide(self, op: str, args: Json) -> bool:
        return False

    def skip(self, op: str, args: Json) -> None:
        """A story sets a flag once, so its answer is lost if the play has written the flag first."""
        dest = args.get("dest")
        flag = dest.get("flag") if isinstance(dest, dict) else None
        if flag and flag in self.answers and flag not in self.story_flags.written:
            self.story_flags[flag] = self.answers[flag]
