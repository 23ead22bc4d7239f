"""A damaged PO file is refused and left alone, or is used; and `strings` loses none of a translator's words."""

import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from golden import ROOT
from mutate import damaged_text, outcomes
from packs import put
from translating import pseudo, translate

import pexgraph
from pexgraph import Options
from pexgraph.frontend.language.po import read_po

STORY = ROOT / "corpus/ferry"
LINES = [
    *('msgid ""', 'msgid "a"', 'msgstr ""', 'msgctxt "a"', 'msgid_plural "a"', '"a"', "msgstr", "#", "#~", "#|", "#,"),
    *('msgstr "WORK"', 'msgstr[0] "WORK"', 'msgstr[10] "WORK"', 'msgstr"WORK"', "# WORK", "#WORK", "#~ # WORK"),
    *(
        "#, fuzzy",
        '#| "a"',
        '#| msgid "a"',
        '#~| msgid "a"',
        '#~ msgid "a"\n#~ msgstr "WORK"',
        'msgid ""\nmsgstr "WORK"',
    ),
]
MARKUP = ["{", "}", "{}", "{{", "{coins}", "{0}", "{coins:>9}", "<b>", "</b>", "<b></b>", "<color=>", "<", r"\n", r"\\"]


@cache
def translated():
    with TemporaryDirectory() as folder:
        translate(STORY, po := Path(folder) / "fr.po", pseudo)
        return re.sub(r"(?m)^#: .*", "#: main.story:1", po.read_text("utf-8"))


def damaged(rng):
    text = translated()
    if (kind := rng.random()) < 0.4:
        return damaged_text(text.encode(), rng)
    for number in range(rng.choice((1, 1, 2))):
        at = rng.choice([*re.finditer("\n" if kind < 0.8 else "[«|]", text)]).end()
        scrap = rng.choice(LINES).replace("WORK", f"«work {number}»") + "\n" if kind < 0.8 else rng.choice(MARKUP)
        text = text[:at] + scrap + text[at:]
    return text.encode()


def work_in(data):
    """What stands between « and », where a translator writes."""
    own = (line for line in data.decode().split("\n") if not re.match(r"\s*#[.:,|]", line))
    return set(re.findall(r'«[^«»"\\\n\t]*»', "\n".join(own).replace('"\n"', "")))


def trial(rng, folder):
    po = put(folder / "fr.po", data := damaged(rng))
    story = [put(folder / path.name, path.read_bytes()) for path in sorted(STORY.glob("*.story"))]
    form, is_keyed = rng.choice((("ir", False), ("ir", True), ("story", False), ("mod", False)))
    compiled = pexgraph.compile(story, form, folder / "out", Options(languages=[po], keyed=is_keyed))
    if compiled.ok:
        assert [*map(str, pexgraph.check(folder / "out").errors)] == []
    if not pexgraph.strings(story, po).ok:
        assert not compiled.ok and po.read_bytes() == data
        return "refused"
    read_po(merged := po.read_bytes(), "f")
    assert work_in(data) <= work_in(merged)
    assert pexgraph.strings(story, po).ok and po.read_bytes() == merged
    return "merged"


def test_damaged_translations(tmp_path):
    assert outcomes(trial, 15, tmp_path) == {"refused", "merged"}
