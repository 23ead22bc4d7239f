"""A translated story plays as its original does in every form, and has the same names."""

import json
import os
import re
from contextlib import suppress
from copy import deepcopy
from random import Random

import polib
import pytest
from packs import put
from playing import Recorder, compiled, typed
from random_rich_stories import random_rich_story
from stock import StockPlayer
from translating import exported, pseudo, translate

from pexgraph import Options, Player, StopPlay, expand, read_ir, read_story, write_ir
from pexgraph.languages.engine import for_engine
from pexgraph.languages.read import make_translator
from pexgraph.middle.language.coverage import Coverage
from pexgraph.middle.language.slots import slots_of, with_texts
from pexgraph.middle.rich.link import link
from pexgraph.runtime.compiled_story import CompiledPlayer

STORIES = int(os.environ.get("PEXGRAPH_STORIES", 12))


def played(make, seed):
    stage = Recorder(rng=Random(seed), patience=25)
    player = make(stage, Random(seed).random)
    with suppress(StopPlay):
        player.play("t:main")
    stage.finish({}, None)
    return stage.events, typed({flag: value for flag, value in player.flags.items() if "@-" not in flag})


def in_the_original(data):
    if isinstance(data, str):
        return re.sub(r"\A«[^|]*\|(.*)»\Z", r"\1", data, flags=re.S).replace("Condition not met", "条件未达成")
    if isinstance(data, dict):
        return {key: in_the_original(part) for key, part in data.items()}
    return type(data)(map(in_the_original, data)) if isinstance(data, list | tuple) else data


def retexted(documents, text_for):
    return [with_texts(d.graph, {slot.path: text_for(slot.text) for slot in slots_of(d.graph)}) for d in documents]


def on_an_engine(graphs):
    graphs = {graph["id"]: read_ir(write_ir(graph), "t.json").graph for graph in graphs}
    return lambda stage, random: StockPlayer(graphs, stage, random=random)


@pytest.mark.parametrize("seed", range(STORIES))
def test_every_form_plays_alike(seed, tmp_path):
    files = [put(tmp_path / f"{at}.story", text) for at, text in enumerate(random_rich_story(Random(seed)))]
    files.append(put(tmp_path / "more.story", 'graph t:more\n== a\n"So that there is a text."\n'))
    documents = [document for file in files for document in read_story(file.read_bytes(), str(file))]
    options, story, coverage = translate(files, tmp_path / "fr.po", pseudo), link(documents), Coverage()
    before = deepcopy([document.graph for document in (*story.documents, *documents)])
    french = make_translator(options).translate(story, coverage)
    plain = for_engine(make_translator(options), story, coverage)
    keyed = for_engine(make_translator(Options(languages=options.languages, keyed=True)), story, coverage)
    assert set(coverage.states.values()) == {"translated"}
    assert [document.graph for document in (*story.documents, *documents)] == before

    def shape(some):
        return retexted(some, lambda text: None)

    assert shape(french.documents) == shape(story.documents)
    assert shape(plain) == shape(keyed) == shape(expand(documents))

    def looked_up(language):
        table = coverage.tables["t", language]
        return on_an_engine(retexted(keyed, lambda text: table[text["key"]] if isinstance(text, dict) else text))

    scripts = compiled(french)
    for play in range(2):
        original = played(lambda stage, random: Player(story, stage, random=random), play)
        expected = played(lambda stage, random: Player(french, stage, random=random), play)
        assert in_the_original(expected) == original
        assert ("«" in json.dumps(expected[0], ensure_ascii=False)) == (expected != original)
        assert played(on_an_engine(document.graph for document in plain), play) == expected
        assert played(lambda *rest: CompiledPlayer(scripts, *rest), play) == expected
        assert played(looked_up("fr"), play) == expected
        assert played(looked_up("source"), play) == original


@pytest.mark.parametrize("seed", range(STORIES * 3))
def test_no_edit_of_a_story_loses_a_translation(seed, tmp_path):
    rng, po = Random(seed), tmp_path / "fr.po"
    lines = ['"Yes."', '"No."', 'Ann: "Yes."', 'Ann: "It rains."', 'Bo: "It rained."', '"Yes." if met', '"Go on."']
    nodes = {name: rng.choices(lines, k=rng.randint(1, 5)) for name in "abc"}

    def write():
        text = "".join(f"== {name}\n" + "".join(f"{line}\n" for line in body) for name, body in nodes.items())
        return put(tmp_path / "t.story", f"graph t:main\n{text}")

    numbers = iter(range(100))
    translate(write(), po, lambda entry: f"{entry.msgid}/{next(numbers)}")
    written = {entry.msgstr for entry in polib.pofile(str(po))}
    for _ in range(4):
        body = nodes[rng.choice("abc")]
        line = body.pop(rng.randrange(len(body))) if body and rng.random() < 0.6 else rng.choice(lines)
        if rng.random() < 0.8:
            body = nodes[rng.choice("abc")]
            body.insert(rng.randint(0, len(body)), line)
        catalog, first = exported(write(), po), po.read_bytes()
        assert written <= {entry.msgstr for entry in catalog}
        assert all(entry.msgstr.startswith(f"{entry.msgid}/") for entry in catalog.translated_entries())
        assert len({(entry.msgctxt, entry.msgid) for entry in catalog}) == len(catalog)
        exported(write(), po)
        assert po.read_bytes() == first
