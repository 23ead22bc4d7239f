"""Stories with blocks, calls and expressions, and what their IR costs an engine."""

from itertools import product
from random import Random

import pexgraph
from pexgraph.middle.graph import ir

_OPERANDS = (-(2**31), -1, 0, 1, 2**31 - 1, *Random(0).sample(range(-(2**31), 2**31), 35))
_OTHER_CALLERS = 1000

_SCENE = """
graph large:scene{n}
var count{n} = 0 in 0..999

== start
Speaker: cycle "This is scene {n}." | "This is still scene {n}."
choice $"You have {{coins}} coins."
  * "Pay" if coins > count{n} else disable "Too dear" once
    set count{n} = count{n} + coins, coins -= 1
    call greeting
  * "Wait"
    if visits(start) > 2
      "Enough."
    else
      -> start
-> scene{next}#
"""


def rich_story(scenes: int) -> bytes:
    first = (
        'graph large:main\nvar coins = 5 in 0..20\n== start\n-> scene0#\ngraph greeting\n== start\n"Hello."\nreturn\n'
    )
    body = "".join(_SCENE.format(n=number, next=number + 1) for number in range(scenes))
    return f"{first}{body}graph scene{scenes}\n== start\nend\n".encode()


class _CountingPlayer(pexgraph.Player):
    steps = 0

    def _count(self, steps: int) -> None:
        self.steps += steps


def most_steps(statement: str) -> int:
    """Over extreme and random values of `a` and `b`, in a story that has the statement in many other places too."""
    others = f"{statement}\n" * _OTHER_CALLERS
    text = f"graph t:main\nvar a = 0\nvar b = 0\nvar c = 0\n== measured\n{statement}\n== others\n{others}"
    documents, most = pexgraph.expand(pexgraph.read_story(text.encode(), "steps.story")), 0
    player = _CountingPlayer(documents, pexgraph.Stage())
    for a, b in product(_OPERANDS, _OPERANDS):
        player.steps, flags = 0, dict[str, ir.FlagValue]({"t:a": a, "t:b": b})
        player.set_flags(flags)
        player.run("t:main#measured")
        most = max(most, player.steps)
    return most
