"""`--watch`, as a process. Each step waits for what it prints."""

import os
import signal
import subprocess
from contextlib import contextmanager
from queue import Queue
from threading import Thread

import pytest
from packs import COMMAND, tree

STORY = 'graph t:main\n== start\n"{}"\n-> side#\n'
SIDE = 'graph t:side\n== start\n"Aside."\n'


@contextmanager
def watching(line, folder):
    """Yields a function that waits for the next build, and returns what it has printed."""
    process = subprocess.Popen(
        [*COMMAND, *line.split(), "--watch"], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    lines = Queue()
    Thread(target=lambda: [*map(lines.put, process.stdout)], daemon=True).start()

    def build():
        said = ""
        while "waiting for changes" not in said:
            said += lines.get(timeout=120)
        return said

    try:
        yield build
        if os.name == "posix":
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 0
    finally:
        process.kill()
        process.wait()


def save(path, text):
    """As many editors do: under another name, which then takes its place."""
    path.parent.mkdir(exist_ok=True)
    path.with_suffix(".tmp").write_text(text)
    path.with_suffix(".tmp").replace(path)


@pytest.mark.parametrize(
    "line",
    [
        "compile story --to ir -o story/out",
        "compile story/main.story story/side.story --to pex -o story/out",
        "view story -o story/out/page.html",
    ],
)
def test_it_builds_on_save_and_keeps_the_last_good_output(line, tmp_path):
    main, out = tmp_path / "story/main.story", tmp_path / "story/out"
    save(main, STORY.format("First."))
    save(main.with_name("side.story"), SIDE)
    with watching(line, tmp_path) as build:
        assert "error" not in build()
        first = tree(out)
        save(main, STORY.format("Second.") + "set set set\n")
        said = build()
        assert "main.story:5" in said and "the last good output stays" in said and tree(out) == first
        save(main, STORY.format("Third."))
        assert "error" not in build()
        assert tree(out) != first


def test_a_translation_is_watched(tmp_path):
    save(tmp_path / "side.story", SIDE)
    save(tmp_path / "fr.po", "")
    with watching("compile side.story --to ir -o out --lang fr.po", tmp_path) as build:
        assert "fr has 0 of 1 text" in build()
        save(tmp_path / "fr.po", 'msgid "Aside."\nmsgstr "En aparte."\n')
        assert "fr has 1 of 1 text" in build()


def test_files_that_come_and_go(tmp_path):
    save(tmp_path / "story/main.story", STORY.format("First."))
    with watching("compile story --to ir -o out", tmp_path) as build:
        assert "error" in build()
        (tmp_path / "story/notes.txt").write_text("not an input")
        (tmp_path / "story/.#main.story").write_text("an editor's lock")
        save(tmp_path / "new/side.story", SIDE)
        (tmp_path / "new").rename(tmp_path / "story/new")
        assert "compiled 2 graphs" in build()
        save(tmp_path / "story/new/side.story", SIDE + SIDE.replace("side", "third"))
        assert "compiled 3 graphs" in build()
        (tmp_path / "story/new/side.story").unlink()
        assert "error" in build()
        save(tmp_path / "other/main.story", SIDE)
        (tmp_path / "story").rename(tmp_path / "old")
        assert "error" in build()
        (tmp_path / "other").rename(tmp_path / "story")
        assert "compiled 1 graph" in build()
