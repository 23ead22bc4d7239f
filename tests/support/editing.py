"""A mod that gets updates, and a user who edits its pack."""

from packs import GRAPHS, assembled, codes, put

import pexgraph
from pexgraph import Options, Stage

LINES = ("one", "two", "three", "four", "five")
SUFFIXES = {"ir": ".json", "story": ".story"}


class Listener(Stage):
    def __init__(self):
        self.lines = []

    def say(self, speaker, text, *more, **named):
        self.lines.append(text)


def saying(*lines, name="Door", function="Run"):
    code = [f'CALLSTATIC Debug Notification ::NoneVar "{line}"' for line in lines or LINES]
    script = assembled(" | ".join(["IADD total total 1", *code]), name, "None")
    script.objects[0].states[0].functions[-1].name = function
    return script


def replace_in(path, old, new):
    data = path.read_bytes()
    assert old.encode() in data
    path.write_bytes(data.replace(old.encode(), new.encode()))


def heard(inputs, graph="door.run"):
    listener = Listener()
    result = pexgraph.play(inputs, listener, graph=graph)
    assert codes(result) == []
    return " ".join(listener.lines)


class Mod:
    """`mod/Door.pex`, compiled into `pack`."""

    def __init__(self, folder, form="story"):
        self.form, self.source, self.pack = form, folder / "mod/Door.pex", folder / "pack"
        self.update(*LINES)
        assert codes(self.compile()) == []

    @property
    def graph(self):
        return self.pack / GRAPHS / f"door.run{SUFFIXES[self.form]}"

    @property
    def conflict(self):
        return self.pack / ".pexgraph/conflicts" / self.graph.relative_to(self.pack)

    def update(self, *lines, **names):
        put(self.source, saying(*lines, **names))

    def edit(self, old, new):
        replace_in(self.graph, f'"{old}"', f'"{new}"')

    def compile(self, form=None, **options):
        return pexgraph.compile(self.source.parent, form or self.form, self.pack, Options(**options))
