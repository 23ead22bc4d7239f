"""Compiles stories to mods, and holds their boxes to what the player shows."""

import re
from contextlib import suppress

from game import Game, Presses

import pexgraph
from pexgraph import Options, Stage, StopPlay
from pexgraph.middle.graph.ir import DEFAULT_UNMET_TEXT, plain_text


def build(folder, text, to="mod", output="Data", **options):
    """Without a `graph` line, the text is the first node of t:main."""
    source = folder / "story/t.story"
    source.parent.mkdir(exist_ok=True)
    source.write_text(text if text.lstrip().startswith("graph ") else f"graph t:main\n== start\n{text}", "utf-8")
    return pexgraph.compile(source, to, folder / output, Options(**options))


def played(folder, text, *labels, others=(), **options):
    """The reader and the game, after the story's book has been read."""
    result = build(folder, text, **options)
    assert result.ok, result.diagnostics
    game = Game(folder / "Data", reader := Presses(*labels), others=others, encoding=options.get("plugin_encoding"))
    with suppress(StopPlay):
        game.use_item()
    assert game.vm.errors == []
    return reader, game


def squeezed(text):
    return re.sub(r"\s+", "", text or "")


class Transcript(Stage):
    """Picks with `rng`, and leaves after `patience` lines and choices."""

    def __init__(self, rng, patience):
        self.rng, self.patience, self.events = rng, patience, []

    def _note(self, **event):
        if len(self.events) == self.patience:
            raise StopPlay
        self.events.append(event)

    def say(self, speaker, text, voice):
        self._note(line=(f"{plain_text(speaker)}:" if speaker else "") + plain_text(text))

    def wait(self, ms):
        self._note(ms=ms)

    def choose(self, prompt, options):
        picked = self.rng.choice([at for at, option in enumerate(options) if option.enabled])
        shown = [{"text": plain_text(o.text), "enabled": o.enabled, "hint": plain_text(o.hint)} for o in options]
        self._note(prompt=plain_text(prompt), options=shown, picked=picked)
        return picked


class Follower:
    """Reads a mod as a Transcript's events say, and leaves when they end.

    At a choice it turns every page and asks for every hint, before it picks.
    """

    def __init__(self, events):
        self.events, self.done, self.has_left = events, 0, False
        self.steps = self._follow()
        next(self.steps)

    def __call__(self, shown):
        """A box, or a wait's seconds."""
        if self.done == len(self.events):
            self.has_left = True
            raise StopPlay
        return self.steps.send(shown)

    def _follow(self):
        shown = yield
        for event in self.events:
            if "ms" in event:
                assert round(shown * 1000) == event["ms"]
                answer = None
            elif "line" in event:
                assert (yield from self._pages(shown, event["line"])).buttons == ["Continue"]
                answer = 0
            else:
                answer = yield from self._choice(shown, event, event["picked"])
            self.done += 1
            shown = yield answer

    @staticmethod
    def _pages(box, text):
        """Returns the last, unanswered."""
        left = squeezed(text)
        while left != squeezed(box.text):
            assert box.buttons == ["Continue"] and left.startswith(squeezed(box.text)), (box, text)
            left = left.removeprefix(squeezed(box.text))
            box = yield 0
        return box

    def _choice(self, box, event, picked):
        options, first, seen = event["options"], 0, set()
        while True:
            left = squeezed(event["prompt"])
            while box.buttons == ["Continue"]:
                assert left.startswith(squeezed(box.text))
                left, box = left.removeprefix(squeezed(box.text)), (yield 0)
            is_paged = box.buttons[-1] == "More..."
            page = options[first : first + len(box.buttons) - is_paged]
            self._check_page(box, left, page, is_first=not seen)
            assert is_paged == (len(page) < len(options))
            seen |= set(range(first, first + len(page)))
            is_whole = len(seen) == len(options)
            disabled = [at for at, option in enumerate(page) if not option["enabled"] and "asked" not in option]
            if disabled:
                page[disabled[0]]["asked"], first, box = True, 0, (yield disabled[0])
                if page[disabled[0]]["hint"] != DEFAULT_UNMET_TEXT:
                    yield from self._pages(box, page[disabled[0]]["hint"])
                    box = yield 0
            elif is_whole and first <= picked < first + len(page):
                return picked - first
            else:
                first, box = (first + len(page)) % len(options), (yield len(page))

    @staticmethod
    def _check_page(box, prompt, page, is_first):
        listing = "".join(f"{at}.{squeezed(option['text'])}" for at, option in enumerate(page, 1))
        is_listed = squeezed(box.text).endswith(listing)
        body = squeezed(box.text).removesuffix(listing * is_listed)
        assert prompt == body if is_first else prompt.endswith(body), (box, prompt)
        labels = (str(at) if is_listed else option["text"] or "..." for at, option in enumerate(page, 1))
        expected = [label if option["enabled"] else f"({label})" for label, option in zip(labels, page, strict=True)]
        assert box.buttons[: len(page)] == expected, (box, page)
