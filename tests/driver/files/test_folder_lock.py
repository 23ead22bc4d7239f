"""Runs into one folder take turns, though each removes the lock's file."""

import subprocess
import sys

COUNT_UP = """
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from pexgraph.files.folder_lock import locked

def count_up(_):
    with locked(sys.argv[1]):
        counter = Path(sys.argv[1], "counter")
        counter.write_text(str(int(counter.read_text()) + 1))

with ThreadPoolExecutor(2) as pool:
    list(pool.map(count_up, range(300)))
"""


def test_no_two_threads_or_processes_hold_it_at_once(tmp_path):
    (counter := tmp_path / "counter").write_text("0")
    runs = [subprocess.Popen([sys.executable, "-c", COUNT_UP, tmp_path]) for _ in range(4)]
    assert [run.wait(120) for run in runs] == [0] * 4
    assert counter.read_text() == "1200" and list(tmp_path.iterdir()) == [counter]
