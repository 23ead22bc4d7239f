"""The names of the instructions that every engine has."""

from typing import Final

PREFIX: Final = "core:"

SAY: Final = "core:say"
CHOICE: Final = "core:choice"
SET: Final = "core:set"
JUMP: Final = "core:jump"
JUMP_IF: Final = "core:jump-if"
WAIT: Final = "core:wait"
END: Final = "core:end"
BG: Final = "core:bg"
CAST: Final = "core:cast"
BGM: Final = "core:bgm"
SE: Final = "core:se"
EFFECT: Final = "core:effect"
TRANSITION: Final = "core:transition"
CAMERA: Final = "core:camera"

TEXT_OPS: Final = frozenset({SAY, CHOICE})
STAGE_OPS: Final = frozenset({BG, CAST, BGM, SE, EFFECT, TRANSITION, CAMERA})
