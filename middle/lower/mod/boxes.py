"""The code that shows a text in message boxes, and the messages that it needs."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from ...bytecode import opcodes as ops
from ...bytecode.values import Value, literal
from ...graph.expressions import Arithmetic
from ...limits import MAX_TEXT_VARIANTS
from ...lock.model import Stop
from ...lock.numbers import FormIds
from ..cells import LoweringError
from ..code import Code, Label
from ..story.expressions import Expressions
from .host import ANY_EDITION, SAY, SHOW
from .model import Button, Message, StoryMod
from .texts import LOW_DIGITS, MAX_NUMBERS, Case, Chunk, Number, Pieces, Texts, Values

Unknowns = Mapping[Any, Sequence[Case]]
JumpIf = Callable[[Any, bool, Label], None]


class Boxes:
    def __init__(self, mod: StoryMod, texts: Texts, forms: FormIds, expressions: Expressions, jump_if: JumpIf) -> None:
        self.mod, self.texts, self.forms, self.expressions, self.jump_if = mod, texts, forms, expressions, jump_if
        self.code: Code = expressions.code
        self.start(Stop("line", ""))

    def start(self, stop: Stop) -> None:
        """The messages that follow are this statement's."""
        self._stop = stop
        self._made: dict[tuple[str, tuple[Button, ...]], int] = {}

    def tell(self, text: Pieces, speaker: Pieces = ()) -> None:
        def say(values: Values) -> None:
            has_speaker = any(self.texts.chunks(speaker, values))
            self.say(self.texts.pages([*speaker, ": ", *text] if has_speaker else text, values))

        self.each_variant(self.texts.unknowns([*speaker, *text]), say)

    def say(self, pages: Sequence[Chunk]) -> None:
        for page in pages:
            buttons = (Button(self.mod.wording.go_on),)
            if page.numbers:
                self.show(page, buttons, ANY_EDITION, self.code.temp("Int"))
            else:
                self.code.call(self.mod.host, SAY, self._message(page, buttons))

    def show(self, page: Chunk, buttons: tuple[Button, ...], edition: int, pressed: Value) -> None:
        numbers = [self._float(number, at) for at, number in enumerate(page.numbers)]
        numbers += [literal(0.0)] * (MAX_NUMBERS - len(numbers))
        self.code.call(self.mod.host, SHOW, self._message(page, buttons), literal(edition), *numbers, dest=pressed)

    def variants(self, unknowns: Unknowns) -> Iterator[Values]:
        self._hold_to_limit(unknowns)
        combinations = product(*([case.value for case in cases] for cases in unknowns.values()))
        return (dict(zip(unknowns, values, strict=True)) for values in combinations)

    def _hold_to_limit(self, unknowns: Unknowns) -> None:
        if len(self._made) + math.prod(map(len, unknowns.values())) > MAX_TEXT_VARIANTS:
            cause = f"this needs a message for each of its values, and they are more than {MAX_TEXT_VARIANTS:,}"
            raise LoweringError(cause, "show the values in separate lines, and give numbers a range")

    def each_variant(self, unknowns: Unknowns, write: Callable[[Values], None]) -> None:
        """Writes the tests that lead to each."""
        self._hold_to_limit(unknowns)
        fixed = {unknown: cases[0].value for unknown, cases in unknowns.items() if len(cases) == 1}
        self._choose([pair for pair in unknowns.items() if pair[0] not in fixed], fixed, write)

    def _choose(self, left: list[tuple[Any, Sequence[Case]]], values: Values, write: Callable[[Values], None]) -> None:
        if not left:
            write(values)
            return
        ((unknown, cases), *rest), done = left, Label()
        for test, value in cases:
            if test:
                self.jump_if(test, False, other := Label())
            self._choose(rest, {**values, unknown: value}, write)
            if test:
                self.code.jump(done)
                self.code.place(other)
        self.code.place(done)

    def _message(self, page: Chunk, buttons: tuple[Button, ...]) -> Value:
        if (key := (page.text, buttons)) not in self._made:
            own, at = self._stop.forms, len(self._made)
            if at == len(own):
                own.append(self.forms.claim(f"{self._stop.address} {at}"))
            self._made[key] = own[at]
            self.mod.messages.append(Message(own[at], *key))
        return literal(self._made[key])

    def _float(self, number: Number, position: int) -> Value:
        code, result = self.code, self.code.local("Float", f"number{position + 1}")
        sign = {"high": "/", "low": "%"}.get(number.part)
        whole = self.expressions.number(Arithmetic(sign, number.expression, LOW_DIGITS) if sign else number.expression)
        if number.part == "low":  # the high digits have shown the sign
            code.compare(ops.CMP_LT, whole, literal(0), False, positive := Label())
            code.emit(ops.INEG, whole, whole)
            code.place(positive)
        code.emit(ops.CAST, result, whole)
        return result
