"""Messages, terminals and books."""

from collections.abc import Iterator
from functools import cached_property

import networkx as nx

from ...plugin.content.fields import words_of
from ...plugin.content.terminals import Item, Terminal
from ...plugin.forms import FormId
from ...plugin.records import Message
from ...plugin.texts import StringId
from ..form.blocks import first_of
from ..form.draft import Offer, Section
from ..form.logic import any_of, negate
from ..form.statements import Arm, Block, Goto, Line, Return, Roll, Routine, Say, Set, Statement
from ..form.terms import Term, Text, flags_in
from ..scripts.frame import Frame
from ..scripts.values import Unknown, Value
from .choices import choice
from .rules import Rules
from .texts import pages, paragraphs

_MAX_PROMPT_LENGTH = 200


class Menus:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.mod, self.draft, self.names = rules, rules.mod, rules.draft, rules.names
        forms = self.mod.own(b"TERM", b"TMLM")
        self.terminals = {form: terminal for form in forms if (terminal := self.mod.terminal(form))}

    def show(self, frame: Frame, form: FormId, message: Message, numbers: list[Term]) -> Value:
        """Gives the button that was picked."""
        quest, fill, lines = self.mod.quest_of(form), self.rules.texts.fill, (Line(form, "text"),)
        title, text = fill(words_of(message.title), quest), fill(next(pages(words_of(message.text))), quest, numbers)
        buttons = message.buttons if message.is_box else ()
        is_prompt = len(buttons) > 1 and not (title or flags_in(text)) and len(str(text)) < _MAX_PROMPT_LENGTH
        if not is_prompt and (text or title):
            frame.emit(Say(text or title, title if text else (), lines=lines))
        if len(buttons) < 2:
            return 0 if message.is_box else -1
        picked, rolls = frame.new_flag("button", "int"), list[Roll]()
        tests = [self.rules.questions.condition(button.conditions, rolls=rolls) for button in buttons]
        tests[-1] = any_of(tests[-1], negate(any_of(*tests[:-1])))  # or the box could not be closed
        options = (
            Arm(test, (Set(picked, at),), None, self._label(button.text, quest), (Line(form, f"button {at + 1}"),))
            for at, (test, button) in enumerate(zip(tests, buttons, strict=True))
        )
        frame.emit(*rolls, *(choice(options, text, lines) if is_prompt else choice(options)))
        return picked

    def _label(self, words: str | StringId, quest: FormId | None = None) -> Text:
        return self.rules.texts.fill(next(pages(words_of(words))), quest) or ("…",)

    def book(self, form: FormId) -> Routine | None:
        if not (parts := paragraphs(self.mod.book(form))):
            return None

        def build() -> Iterator[Statement]:
            for part in parts:
                yield from self.rules.say(part, Line(form, "text"), quest=self._quests_of_books.get(form))

        return self.draft.routine(
            (form, "book"), self.names.id(form), self.draft.home("books", "books", "Books"), build, 1
        )

    @cached_property
    def _quests_of_books(self) -> dict[object, FormId]:
        """A book's marks mean the aliases of the quest that has it in one."""
        quests = filter(None, map(self.mod.quest, self.mod.own(b"QUST")))
        return {self.rules.state.base(own.fill): quest.form for quest in quests for own in quest.aliases.values()}

    def offer_terminals(self) -> None:
        for form, (_, top) in self._tree.items():
            if form == top:
                label = f"Use {self.names.title(self._holotapes.get(form, form))}"
                self.draft.offers.append(Offer(Section.ACT, label, self.terminal(form), group="Terminals"))

    @cached_property
    def _holotapes(self) -> dict[FormId, FormId]:
        return {
            menu: form for form in self.mod.own(b"NOTE") if (menu := self.mod.link(form, b"SNAM")) in self.terminals
        }

    @cached_property
    def _tree(self) -> dict[FormId, tuple[FormId | None, FormId]]:
        """For each menu, the one to go back to, and the one at the top."""
        links: nx.DiGraph[FormId] = nx.DiGraph()
        links.add_nodes_from(self.terminals)
        for form, terminal in self.terminals.items():
            links.add_edges_from((form, item.submenu) for item in terminal.items if item.submenu in self.terminals)
        is_top = {form: form in self._holotapes or form in self.mod.placed for form in links}
        tree: dict[FormId, tuple[FormId | None, FormId]] = {}
        for top in sorted(links, key=lambda form: (not is_top[form], links.in_degree(form) > 0)):
            if top not in tree:
                rest = links.subgraph(form for form in links if form == top or not (form in tree or is_top[form]))
                tree[top] = None, top
                tree.update((form, (parent, top)) for form, parent in nx.bfs_predecessors(rest, top))
        return tree

    def terminal(self, form: FormId) -> Routine:
        top = self._tree[form][1]
        name, title = self.names.id(top), self.names.title(self._holotapes.get(top, top))
        home = self.draft.home(top, title if name[0].isdigit() else name, title)
        return self.draft.routine(
            (form, "menu"), self.names.id(form), home, lambda: self._menu(self.terminals[form]), 1
        )

    def _menu(self, terminal: Terminal) -> Iterator[Statement]:
        form, rules = terminal.form, self.rules
        yield from rules.say(terminal.header, Line(form, "header"))
        yield from rules.say(terminal.welcome, Line(form, "welcome"))
        yield from first_of(
            Arm(rules.questions.condition(body.conditions), rules.say(body.text, Line(form, f"body {at + 1}")))
            for at, body in enumerate(terminal.bodies)
        )
        self.draft.origin = self.mod.place(form)
        options = [
            Arm(
                rules.questions.condition(item.conditions),
                tuple(self._item(form, at, item)),
                label=self._label(item.label),
                lines=(Line(form, f"item {at + 1}"),),
            )
            for at, item in enumerate(terminal.items)
        ]
        parent = self._tree[form][0]
        way_out: Block = (Goto(self.terminal(parent)),) if parent else (Return(),)
        yield from choice([*options, Arm(True, way_out, label=("(Back)" if parent else "(Log off)",))])
        yield Goto(self.terminal(form))

    def _item(self, form: FormId, at: int, item: Item) -> Iterator[Statement]:
        yield from self.rules.say(item.response, Line(form, f"item {at + 1}, response"))
        yield from self.rules.say(item.page, Line(form, f"item {at + 1}, page"))
        yield from self.rules.fragment(form, "item", Unknown(("terminal",)), number=item.number)
        if item.submenu in self.terminals:
            yield Goto(self.terminal(item.submenu))
        elif item.goes_to_top:
            yield Goto(self.terminal(self._tree[form][1]))
