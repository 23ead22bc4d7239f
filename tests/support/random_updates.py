"""Seeded stories with a later version, and a model of how a play that is saved in one goes on in the other.

The model knows each statement by a number that outlasts edits. The compiler has only the two texts.
"""

import copy
from dataclasses import dataclass, field
from itertools import count

_FLAGS = ["gold", "Gold", "a-b", "a_b", "雨", "雪", "風", "mood"]  # most of them want one name in Papyrus
_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]


@dataclass
class Statement:
    number: int
    kind: str  # line, wait, add, if, choice, option, call, go, return
    text: str = ""  # or the flag, or the target
    body: list = field(default_factory=list)
    once: bool = False


@dataclass
class Version:
    nodes: dict  # by `graph#node`
    declared: dict
    in_init: dict

    def source(self):
        lines = ["graph t:init", *(f"var {flag} = {start}" for flag, start in self.declared.items()), "== start"]
        lines += [f"set {flag} = {start}" for flag, start in self.in_init.items()]
        for graph in ("main", "side", "aside"):
            lines.append(f"graph t:{graph}" + " entry=n0" * (graph == "main"))
            for node in (node for node in self.nodes if node.startswith(f"{graph}#")):
                lines += [f"== {node.partition('#')[2]}", *_printed(self.nodes[node], "")]
        return "\n".join(lines)

    def rest_after(self, number):
        """What is left of its node after that statement, or after that option is picked. None if it is gone."""
        return next((rest for body in self.nodes.values() if (rest := _rest(body, number)) is not None), None)


def _printed(body, indent):
    for each in body:
        forms = {"line": '"{}"', "wait": "wait {}", "add": "set {} += 1", "if": "if {} >= 2", "choice": 'choice "{}"'}
        forms |= {"option": '* "{}"' + " once" * each.once, "call": "call {}", "go": "-> {}", "return": "return"}
        yield indent + forms[each.kind].format(each.text)
        yield from _printed(each.body, indent + "  ")


def _rest(body, number):
    for at, each in enumerate(body):
        inner = each.body if each.number == number else _rest(each.body, number)
        if inner is not None:
            return [*inner, *(body[at + 1 :] if each.kind != "option" else ())]
    return None


def _blocks(body):
    yield body
    for each in body:
        yield from _blocks(each.body)


def random_update(rng):
    maker = _Maker(rng)
    first = maker.version()
    return first, maker.edited(first)


class _Maker:
    def __init__(self, rng):
        self.rng, self.numbers = rng, count(1)
        self.flags = rng.sample(_FLAGS, 4)
        self.places = ["main#n0", "main#n1", "main#n2", "side#n0", "side#n1"]

    def make(self, kind, text="", body=(), once=False):
        return Statement(next(self.numbers), kind, text, list(body), once)

    def words(self):
        own = " ".join("".join(self.rng.choices(_SYLLABLES, k=3)) for _ in range(3))
        return self.rng.choice([own] * 3 + [own.translate({ord("a"): "雨"})])

    def line(self):
        return self.make("line", self.words())

    def option(self, depth, is_last=False):
        body = [self.line(), *self.block(depth - 1)]
        if self.rng.random() < 0.3:
            body.append(self.make("go", self.rng.choice(self.places)))
        start = self.rng.choice(["", "", "Tell me all that you know of the "])  # as long as the name of an option
        return self.make("option", start + self.words(), body, not is_last and self.rng.random() < 0.6)

    def block(self, depth):
        body = []
        for kind in self.rng.choices(["line", "add", "wait", "if", "choice", "call"], [4, 3, 1, 2, 4, 1], k=depth + 1):
            if kind == "line":
                body.append(self.line())
            elif kind == "add":
                body.append(self.make("add", self.rng.choice(self.flags)))
            elif kind == "wait":
                body.append(self.make("wait", str(next(self.numbers))))
            elif kind == "call":
                body += [self.line(), self.make("call", "aside#n0"), self.line()]
            elif kind == "if" and depth:
                body.append(self.make("if", self.rng.choice(self.flags), [self.line(), *self.block(depth - 1)]))
            elif depth:
                options = [self.option(depth) for _ in range(self.rng.randint(1, 2))]
                body.append(self.make("choice", self.words(), [*options, self.option(depth, is_last=True)]))
        return body

    def node(self):
        return [self.line(), *self.block(2), self.make("go", self.rng.choice(self.places))]

    def version(self):
        nodes = {place: self.node() for place in self.places}
        nodes["aside#n0"] = [self.line(), self.line(), self.make("go", "aside#n1")]
        nodes["aside#n1"] = [self.line(), self.make("return")]
        return Version(nodes, dict.fromkeys(self.flags[:2], 1), dict.fromkeys(self.flags[2:], 0))

    def edited(self, first):
        rng, second = self.rng, copy.deepcopy(first)
        for flag in rng.sample([flag for flag in _FLAGS if flag not in self.flags], 2):
            self.flags.append(flag)
            table = rng.choice(["declared", "in_init"])
            setattr(second, table, {flag: rng.randint(1, 3), **getattr(second, table)})
        self.places += ["main#a", "side#z"]
        for body in second.nodes.values():
            rng.choice([self.add, self.add, self.remove, self.reword_lines, self.reword_option])(body)
        second.nodes |= {place: self.node() for place in self.places[-2:]}
        if rng.random() < 0.4:
            del second.nodes[gone := rng.choice(self.places[1:5])]
            for each in (each for body in second.nodes.values() for block in _blocks(body) for each in block):
                each.text = "main#n0" if each.text == gone else each.text
        second.nodes = dict(rng.sample(list(second.nodes.items()), len(second.nodes)))
        return second

    def add(self, body):
        for block in [*_blocks(body)]:
            if block and block[0].kind == "option":
                block.insert(self.rng.randrange(len(block)), self.option(1))
            elif block and self.rng.random() < 0.7:
                guarded = self.make("if", self.rng.choice(self.flags), [self.line()])
                new = self.rng.choice([self.line(), guarded, self.make("add", self.rng.choice(self.flags))])
                block.insert(self.rng.randrange(len(block)), new)

    def remove(self, body):
        for block in [*_blocks(body)]:
            spare = [each for each in block[:-1] if each.kind in ("line", "option")]
            if spare and self.rng.random() < 0.4 and not any(each.kind == "call" for each in block):
                block.remove(self.rng.choice(spare))

    def reword_lines(self, body):
        for each in (each for block in _blocks(body) for each in block if each.kind in ("line", "choice")):
            each.text += self.rng.choice(["", ".", " too"])

    def reword_option(self, body):
        for each in (each for block in _blocks(body) for each in block if each.kind == "option"):
            each.text = self.words() if self.rng.random() < 0.5 else each.text


def expected_play(first, second, update_at, picks, length, is_mod):
    """Two plays, as (text, options) for each line, wait and choice. The update comes during the event `update_at`.

    A mod goes on in the new version at once. A script with its texts in it first finishes the nodes that it is in.
    """
    version, flags, spent, events = first, first.declared | first.in_init, set(), []
    for _ in range(2):
        todo, callers = list(version.nodes["main#n0"]), []
        while todo and len(events) < length:
            each, was, resumed = todo.pop(0), len(events), None
            if each.kind in ("line", "wait"):
                events.append((each.text, []))
                resumed = each
            elif each.kind == "choice":
                options = [option for option in each.body if option.number not in spent]
                events.append((each.text, [option.text for option in options]))
                resumed = options[picks[was] % len(options)]
                todo[:0] = resumed.body
            elif each.kind == "add":
                flags[each.text] += 1
            elif each.kind == "if":
                todo[:0] = each.body if flags[each.text] >= 2 else ()
            elif each.kind == "return":
                call, todo = callers.pop()
                todo = version.rest_after(call.number) if is_mod else todo
            else:
                callers += [(each, todo)] * (each.kind == "call")
                todo = list(version.nodes.get(each.text, ()))
            if was <= update_at < len(events):
                version, flags = second, second.declared | second.in_init | flags
                todo = version.rest_after(resumed.number) if is_mod else todo
            if resumed and resumed.once and todo is not None:
                spent.add(resumed.number)
        events.append(("end", []))
    return events[:length]
