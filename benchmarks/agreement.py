"""Sets pexgraph's Papyrus source against Champollion's, and gives Champollion the bytecode that pexgraph writes."""

import argparse
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import pexgraph

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
PATIENCE = 3  # seconds for a script

_NOT_CODE = re.compile(r'"(?:\\.|[^"\\\n])*"|\{[^}]*\}|;/.*?/;|;[^\n]*', re.DOTALL)
_HEAD = re.compile(r"\s*(?:auto\s+)?(state)\s+(\w+)|.*?\b(property)\s+(\w+)|.*?\b(?:function|event)\s+([\w.:]+)\s*\(")
_SHAPE = re.compile(r"\b(?:if|elseif|else|endif|while|endwhile|return)\b|&&|\|\||\w+(?=\s*\()")

Outline = dict[tuple[str, str], list[str]]


def outline(source: str) -> Outline:
    """Each function's branches, loops, returns and calls, in order. Functions without any are left out."""
    functions: Outline = {}
    state = prop = ""
    current = None
    for line in _NOT_CODE.sub(" ", source).lower().replace("\\\n", " ").splitlines():
        if line.strip() in ("endfunction", "endevent"):
            current = None
        elif current is not None:
            current += _SHAPE.findall(line)
        elif line.strip() == "endstate":
            state = ""
        elif head := _HEAD.match(line):
            state, prop = head[2] or state, head[4] or prop
            if head[5] and not re.search(r"\).*\bnative\b", line):
                current = functions.setdefault((prop if head[5] in ("get", "set") else state, head[5]), [])
    return {site: shape for site, shape in functions.items() if shape}


def peers_source(peer: Path, script: Path) -> str | None:
    """None if it fails, or takes too long."""
    with tempfile.TemporaryDirectory() as out:
        try:
            ran = subprocess.run([peer, script, "-p", out], capture_output=True, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            return None
        written = [*Path(out).rglob("*.psc")]
        is_sound = written and not ran.returncode and b"ERROR" not in ran.stdout + ran.stderr
        return written[0].read_text("utf-8", "replace") if is_sound else None


def compare(peer: Path, folder: Path) -> None:
    counts = Counter[str]()
    for data, path in {path.read_bytes(): path for path in sorted(folder.rglob("*.pex"))}.items():
        try:
            script = pexgraph.read_pex(data)
        except pexgraph.PexgraphError:
            counts["malformed scripts"] += 1
            continue
        ours, source = outline(pexgraph.write_psc(script).decode("utf-8", "replace")), peers_source(peer, path)
        counts["scripts"] += 1
        if source is None:
            counts["scripts on which the peer fails"] += 1
            print(f"the peer fails: {path}")
            continue
        theirs = outline(source)
        for site in sorted(ours.keys() | theirs.keys()):
            counts["functions"] += 1
            counts["functions that agree"] += ours.get(site) == theirs.get(site)
            if ours.get(site) != theirs.get(site):
                print(f"differs: {path} {'.'.join(filter(None, site))}")
    print(*(f"{number:,} {what}" for what, number in counts.items()), sep="\n")


def read_back(peer: Path, title: str, source: Path) -> None:
    with tempfile.TemporaryDirectory() as out:
        if not pexgraph.compile(source, "pex", out).ok:
            raise SystemExit(f"{source} does not compile")
        scripts, seconds = sorted(Path(out).rglob("*.pex")), []
        for script in scripts:
            began = time.perf_counter()
            if (text := peers_source(peer, script)) is None or "::temp" in text:
                print(f"the peer fails: {script.name}")
            else:
                seconds.append(time.perf_counter() - began)
    print(f"{title}: the peer reads {len(seconds)} of {len(scripts)}, the slowest in {max(seconds, default=0):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="Champollion's program")
    parser.add_argument("--compare", type=Path, help="a folder of .pex to decompile with both")
    parser.add_argument("--pack", type=Path, action="append", default=[], help="to compile for the peer")
    arguments = parser.parse_args()
    if arguments.compare:
        compare(arguments.peer, arguments.compare)
    for source in (*arguments.pack, *sorted({story.parent for story in CORPUS.glob("*/*.story")})):
        read_back(arguments.peer, source.name, source)


if __name__ == "__main__":
    main()
