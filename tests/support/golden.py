"""Expected outputs that are kept as files. Run the tests with PEXGRAPH_REGENERATE=1 to write them anew."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[2]


def assert_golden(path, actual):
    """`actual`, text or bytes, is what the file at `path` holds."""
    data = actual.encode() if isinstance(actual, str) else actual
    if os.environ.get("PEXGRAPH_REGENERATE") == "1":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    expected = path.read_bytes()
    advice = f"{path} differs; if that is meant, run the tests with PEXGRAPH_REGENERATE=1"
    assert actual == (expected.decode() if isinstance(actual, str) else expected), advice
