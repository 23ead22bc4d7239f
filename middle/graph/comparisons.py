"""The six comparisons, by their names in the IR."""

import math
import operator
from collections.abc import Callable
from typing import Any

from ..bytecode import opcodes as ops

ORDERINGS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
HOLDS: dict[str, Callable[[Any, Any], bool]] = ORDERINGS | {"eq": operator.eq, "ne": operator.ne}
BELOW, STRICT = ("lt", "le"), ("lt", "gt")
MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}  # for the two sides swapped
OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}

SIGNS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
BY_SIGN = {sign: op for op, sign in SIGNS.items()}
OPCODE_OF = {"eq": ops.CMP_EQ, "lt": ops.CMP_LT, "le": ops.CMP_LE, "gt": ops.CMP_GT, "ge": ops.CMP_GE}
BY_OPCODE = {opcode: op for op, opcode in OPCODE_OF.items()}


def whole_bound(op: str, bound: float) -> int:
    """One that orders every whole number as `bound` does."""
    return math.ceil(bound) if op in ("lt", "ge") else math.floor(bound)
