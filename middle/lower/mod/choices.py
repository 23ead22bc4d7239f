"""The code of a choice in a mod. It ends by returning an address: the picked option's, or its own to ask again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...bytecode import opcodes as ops
from ...bytecode.values import FALSE, TRUE, Value, literal
from ..code import Label
from ..story.parts import STOPPED
from .boxes import Boxes
from .host import OFFER, STALE
from .menus import MenuOption, Menus, Page
from .model import Button
from .texts import Case, Chunk, Pieces, Values, joined


class Offered(NamedTuple):
    option: MenuOption
    address: int
    is_shown: Value
    is_open: Value
    hint: Pieces | None


class Local(NamedTuple):
    """A test of a local, among a story's conditions."""

    variable: Value


@dataclass
class ChoiceEmitter:
    boxes: Boxes
    menus: Menus
    edition: int
    again: int  # the choice's own address
    prompt: Pieces
    offered: Sequence[Offered]

    def write(self) -> None:
        code = self.boxes.code
        pages, self._room = self.menus.pages([each.option for each in self.offered])
        self._lead_up()
        for page in pages:
            empty, own = Label(), self._of([page])
            if len(pages) > 1 and (is_wanted := self._any_shown(own)) != TRUE:
                code.jump_if(is_wanted, False, empty)
            others = self._of([other for other in pages if other is not page])
            self._page(page, own, self._any_shown(others) if others else None)
            code.place(empty)
        if len(pages) > 1:
            code.emit(ops.RETURN, literal(self.again))

    def _lead_up(self) -> None:
        """All but the last page of a long prompt."""
        boxes, texts = self.boxes, self.boxes.texts

        def leading(values: Values) -> list[Chunk]:
            return texts.pages(self.prompt, values, self._room)[:-1]

        if any(map(leading, boxes.variants(texts.unknowns(self.prompt)))):
            boxes.each_variant(texts.unknowns(self.prompt), lambda values: boxes.say(leading(values)))

    def _of(self, pages: list[Page]) -> list[Offered]:
        return [self.offered[option.number] for page in pages for option in page.options]

    def _any_shown(self, offered: list[Offered]) -> Value:
        if any(each.is_shown == TRUE for each in offered):
            return TRUE
        code, result, done = self.boxes.code, self.boxes.code.local("Bool", "anyShown"), Label()
        code.emit(ops.ASSIGN, result, TRUE)
        for each in offered:
            code.jump_if(each.is_shown, True, done)
        code.emit(ops.ASSIGN, result, FALSE)
        code.place(done)
        return result

    def _page(self, page: Page, own: list[Offered], has_more: Value | None) -> None:
        """Falls through only where More is pressed."""
        boxes, code, pressed = self.boxes, self.boxes.code, self.boxes.code.local("Int", "pressed")
        slots = [(each, is_hint) for each in own for is_hint in (False, True)[: 1 + each.option.can_disable]]
        conditions = []
        for position, (each, is_hint) in enumerate(slots):
            conditions.append(self._offer(position, self._is_disabled(each) if is_hint else each.is_open))
        more = [Button(self.menus.more, self._offer(len(slots), has_more))] if has_more else []

        def show(values: Values) -> None:
            shown = [each for each in own if values.get(Local(each.is_shown), True)]
            if not shown:
                return
            body = boxes.texts.pages(self.prompt, values, self._room)[-1]
            labels = {each.option.number: self._label(page, each, shown, values) for each in own}
            for at, each in enumerate(shown if page.is_listed else ()):
                gap = "\n" if at else "\n\n" * bool(body.text)
                body = joined([body, *boxes.texts.chunks([f"{gap}{at + 1}. ", *each.option.text], values)])
            named = (f"({labels[e.option.number]})" if is_hint else labels[e.option.number] for e, is_hint in slots)
            boxes.show(body, (*map(Button, named, conditions), *more), self.edition, pressed)

        boxes.each_variant(self._unknowns(page, own), show)
        for position, (each, is_hint) in enumerate(slots):
            code.compare(ops.CMP_EQ, pressed, literal(position), False, other := Label())
            if is_hint and each.hint:
                boxes.tell(each.hint)
            code.emit(ops.RETURN, literal(self.again if is_hint else each.address))
            code.place(other)
        code.compare(ops.CMP_EQ, pressed, literal(STALE), False, current := Label())
        code.emit(ops.RETURN, literal(self.again))
        code.place(current)
        if has_more:
            code.compare(ops.CMP_EQ, pressed, literal(len(slots)), True, onward := Label())
        code.emit(ops.RETURN, literal(STOPPED))
        if has_more:
            code.place(onward)

    def _unknowns(self, page: Page, own: list[Offered]) -> dict[Any, list[Case]]:
        unknowns = self.boxes.texts.unknowns([*self.prompt, *(piece for each in own for piece in each.option.text)])
        tests: list[Any] = [Local(each.is_shown) for each in own if page.is_listed and each.option.can_hide]
        return unknowns | {test: [Case(test, True), Case(None, False)] for test in tests}

    def _label(self, page: Page, each: Offered, shown: list[Offered], values: Values) -> str:
        if page.is_listed:
            return str(shown.index(each) + 1) if each in shown else "-"
        return self.boxes.texts.label(each.option.text, values)

    def _offer(self, position: int, is_shown: Value) -> bool:
        """Returns whether the button needs a condition."""
        if is_shown != TRUE:
            self.boxes.code.call(self.boxes.mod.host, OFFER, literal(position), is_shown)
        return is_shown != TRUE

    def _is_disabled(self, each: Offered) -> Value:
        code, result = self.boxes.code, self.boxes.code.temp("Bool")
        code.emit(ops.CMP_EQ, result, each.is_shown, each.is_open)  # one that is open is shown
        code.emit(ops.NOT, result, result)
        return result
