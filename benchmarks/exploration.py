"""Runs `explore`, and checks its paths with `play`."""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any


def once_hub(options: int) -> bytes:
    """Each option sets a flag that the ending reads, so none can be forgotten."""
    lines = ["graph hub:main", *(f"var asked{at} = false" for at in range(options)), "== hub", "choice"]
    for at in range(options):
        lines += [f'  * "Ask {at}" once', f"    set asked{at} = true"]
    lines += [f'  * "Leave" if {" and ".join(f"asked{at}" for at in range(options))}', "    end", "-> hub"]
    return "\n".join(lines).encode()


def _printed(*arguments: str | Path) -> bytes:
    command = [sys.executable, "-m", "pexgraph", *arguments, "--json"]
    return subprocess.run(command, input=b"q\n", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def explored(story: Path) -> tuple[float, Any]:
    """The seconds, and the JSON."""
    began = time.perf_counter()
    printed = _printed("explore", story)
    return time.perf_counter() - began, json.loads(printed)


def reaches(story: Path, flag: str, choose: list[int]) -> bool:
    """Whether the flag is true when those answers have been given."""
    end = json.loads(_printed("play", story, "--choose", ",".join(map(str, choose))).splitlines()[-1])
    return end["flags"].get(flag) is True
