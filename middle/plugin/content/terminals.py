"""Decodes Fallout 4's TERM records, and Starfield's TMLM."""

from dataclasses import dataclass
from typing import NamedTuple

from ..forms import FormId
from .fields import Conditions, Fields

_BACK_TO_TOP = 5


class Body(NamedTuple):
    text: str
    conditions: Conditions


class Item(NamedTuple):
    number: int  # by which its fragment names it
    label: str
    conditions: Conditions
    response: str
    page: str
    submenu: FormId | None
    goes_to_top: bool


@dataclass(frozen=True, eq=False)
class Terminal:
    form: FormId
    header: str
    welcome: str
    bodies: tuple[Body, ...]
    items: tuple[Item, ...]


def read_terminal(fields: Fields) -> Terminal:
    before_items, items = fields.split([b"ITXT"])
    head, bodies = before_items.split([b"BTXT"])
    is_menu = fields.record.type == b"TMLM"
    return Terminal(
        fields.record.form,
        head.text(b"INAM" if is_menu else b"NAM0"),
        "" if is_menu else head.text(b"WNAM"),
        tuple(Body(own.text(b"BTXT"), own.conditions(None)) for own in bodies),
        tuple(map(_item, items)),
    )


def _item(fields: Fields) -> Item:
    return Item(
        fields.number(b"ITID", size=2),
        fields.text(b"ITXT"),
        fields.conditions(None),
        fields.text(b"RNAM"),
        fields.text(b"UNAM"),
        fields.link(b"TNAM"),
        fields.number(b"ANAM") == _BACK_TO_TOP,
    )
