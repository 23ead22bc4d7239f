"""A button that shows by chance has a flag, which weighted edges set just before its menu."""

from ...bytecode.values import FALSE, TRUE
from ..form.blocks import Menu, Roll, jump
from ..unit import Unit


def roll_buttons(unit: Unit) -> None:
    cfg, chances = unit.cfg, unit.scope.chances
    for block in cfg.blocks:
        if type(block.terminator) is Menu:
            show = block.ops[-1]
            for var in dict.fromkeys(filter(chances.__contains__, block.terminator.tested())):
                menu = cfg.split(block, len(block.ops) - 1)
                odds = {value: share for value, share in ((TRUE, chances[var]), (FALSE, 100 - chances[var])) if share}
                outcomes = tuple(block.beside(show.assign(var, value)) for value in odds)
                for outcome in outcomes:
                    cfg.end(outcome, jump(menu))
                cfg.end(block, Roll(outcomes, tuple(odds.values())))
                block = menu
