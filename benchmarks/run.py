"""Times pexgraph on a folder of scripts, against a peer and against itself, and prints a Markdown table.

Times are wall times of fresh processes that write to an empty folder, mostly medians. The two sides of a ratio take
turns, so that whatever else the machine is doing falls on both.
"""

import argparse
import asyncio
import compileall
import gc
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, product
from pathlib import Path
from typing import NamedTuple

import editing
import growth
import psutil
from exploration import explored, once_hub, reaches
from large_story import large_story, many_choices
from rich_story import most_steps, rich_story
from workloads import IF_SHAPES, deep_calls, deep_inheritance, long_function, many_ifs, renamed_copies

import pexgraph

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
LANTERN = CORPUS / "lantern" / "Lantern.esp"
PEXGRAPH = [sys.executable, "-m", "pexgraph"]

Command = list[str | Path]


class Row(NamedTuple):
    work: str
    measured: str
    goal: str
    is_met: bool


def _failure(command: Command) -> SystemExit:
    return SystemExit(f"this failed: {' '.join(map(str, command))}")


class Bench:
    def __init__(self, scripts: Path, peer: Path, plugins: list[Path], mod: Path, repeats: int, scratch: Path) -> None:
        self.scripts, self.mod, self.repeats, self.scratch, self.out = scripts, mod, repeats, scratch, scratch / "out"
        self.peer: Command = [peer, "-t", scripts, "-p", self.out]
        self.plugins = [part for plugin in plugins for part in ("--plugin", str(plugin))]

    def compile(self, source: Path, form: str, *options: str) -> Command:
        return [*PEXGRAPH, "compile", source, "--to", form, "-o", self.out, *options]

    def start(self, command: Command) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def clean(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        for lock in self.scratch.glob("*.pexgraph.lock"):
            lock.unlink()

    def seconds(self, command: Command) -> float:
        self.clean()
        began = time.perf_counter()
        if self.start(command).wait():
            raise _failure(command)
        return time.perf_counter() - began

    def ratio(self, work: str, command: Command, against: Command, goal: float, repeats: int | None = None) -> Row:
        pairs = [(self.seconds(command), self.seconds(against)) for _ in range(repeats or self.repeats)]
        ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
        return Row(work, f"{ours / theirs:.2f} ({ours:.2f} s / {theirs:.2f} s)", f"{goal}", ours / theirs <= goal)

    def watched(self, command: Command) -> tuple[float, float]:
        """Its seconds, to which watching adds a little, and the megabytes of its largest process."""
        began, process, peak = time.perf_counter(), self.start(command), 0
        members: list[psutil.Process] = []
        for sample in count():
            with suppress(psutil.Error):
                if sample % 10 == 0:  # looking for children costs far more than asking their size
                    parent = psutil.Process(process.pid)
                    members = [parent, *parent.children(recursive=True)]
                for member in members:
                    peak = max(peak, member.memory_info().rss)
            with suppress(subprocess.TimeoutExpired):
                if process.wait(0.02):
                    raise _failure(command)
                break
        return time.perf_counter() - began, peak / 1e6

    def memory(self, work: str, command: Command, goal: int) -> Row:
        self.clean()
        _, peak = self.watched(command)
        return Row(f"{work}, largest process", f"{peak:.0f} MB", f"{goal} MB", peak < goal)

    def tenfold(self, work: str, large: growth.Run, small: growth.Run) -> Row:
        """One run of the large input, between two of the small."""
        measured = []
        for arguments, prepare in (small, large, small):
            prepare()
            measured.append(self.watched([*PEXGRAPH, *arguments]))
        (before, _), (ours, peak), (after, _) = measured
        ratio = ours / (base := (before + after) / 2)
        figure = f"{ratio:.2f} ({ours:.2f} s / {base:.2f} s), {peak:.0f} MB"
        return Row(work, figure, "11, 500 MB", ratio <= 11 and peak < 500)

    def rate(self, work: str, read: Callable[[bytes, str], object], files: list[bytes], goal: int) -> Row:
        def seconds() -> float:
            began = time.perf_counter()
            for data in files:
                read(data, "file")
            return time.perf_counter() - began

        read(files[0], "warm-up")
        lines = sum(bool(line.strip()) for data in files for line in data.splitlines())
        rate = lines / statistics.median(seconds() for _ in range(self.repeats))
        return Row(f"reading {work}", f"{rate:,.0f} lines/s", f"{goal:,}", rate >= goal)

    def against_peer(self) -> Iterator[Row]:
        exact, pack = self.compile(self.scripts, "ir", "--exact"), self.scratch / "pack"
        yield self.ratio("to exact IR / peer", exact, self.peer, 0.5)
        yield self.memory("to exact IR", exact, 300)
        yield self.ratio("to ported IR / peer", self.compile(self.scripts, "ir", *self.plugins), self.peer, 1.0)
        yield self.ratio("to Papyrus source / peer", self.compile(self.scripts, "psc"), self.peer, 0.75)
        self.seconds(exact)
        self.out.rename(pack)
        yield self.ratio("exact pack to PEX / peer", self.compile(pack, "pex"), self.peer, 1.0)

    def page(self) -> Iterator[Row]:
        view: Command = [*PEXGRAPH, "view", self.scripts, *self.plugins, "-o", self.out / "page.html"]
        port = self.compile(self.scripts, "ir", *self.plugins)
        yield self.ratio("the page / porting", view, port, 4.0, min(self.repeats, 3))
        yield self.memory("the page", view, 500)

    def adapting(self) -> Iterator[Row]:
        plugin = ["--plugin", str(self.mod)]
        adapt: Command = [*PEXGRAPH, "adapt", self.mod.parent, "-o", self.out, *plugin]
        port = self.compile(self.mod.parent, "story", *plugin)
        yield self.ratio("adapting / porting", adapt, port, 2.0)
        yield self.ratio("adapting / porting, in one process", adapt, [*port, "-j", "1"], 2.0)
        yield self.memory("adapting", adapt, 500)

    def exploring(self) -> Iterator[Row]:
        hub, story = self.scratch / "hub.story", self.scratch / "adapted"
        hub.write_bytes(once_hub(24))
        for work, path in (("corpus/light", CORPUS / "light"), ("a hub of 24 `once` options", hub)):
            runs = [explored(path) for _ in range(self.repeats)]
            seconds, is_complete = statistics.median(run[0] for run in runs), all(run[1]["complete"] for run in runs)
            yield Row(
                f"exploring {work}", f"{seconds:.2f} s, {'in' * (not is_complete)}complete", "complete", is_complete
            )
        pexgraph.adapt(self.mod.parent, story, pexgraph.Options(plugins=[self.mod]))
        seconds, found = explored(story)
        goals = found.get("goals", [])
        done = sum(reaches(story, goal["goal"], goal["choose"]) for goal in goals if "choose" in goal)
        measured = f"{done} of {len(goals)} quests in {seconds:.1f} s"
        yield Row("exploring the adapted mod", measured, "all, in 60 s", 0 < done == len(goals) and seconds < 60)
        yield self.memory("exploring the adapted mod", [*PEXGRAPH, "explore", story], 1024)

    def cold_start(self) -> Iterator[Row]:
        imports: Command = [sys.executable, "-c", "import networkx; from pydantic import BaseModel"]
        story, assembly = CORPUS / "ferry", CORPUS / "papyrus" / "TollBridge.pas"
        script = self.scratch / "TollBridge.pex"
        script.write_bytes(pexgraph.write_pex(pexgraph.read_pas(assembly.read_bytes(), assembly.name).script))
        graph = CORPUS / "expected" / "ferry" / "far_bank.json"
        commands: dict[str, Command] = {
            f"check a {path.suffix or 'story'}": [*PEXGRAPH, "check", path] for path in (script, assembly, graph, story)
        }
        commands |= {
            "compile a story to IR": self.compile(story, "ir"),
            "compile a story to PEX": self.compile(story, "pex"),
            "compile a .pex to exact IR": self.compile(script, "ir", "--exact"),
            "compile a .pex to ported IR": self.compile(script, "ir"),
        }
        for work, command in commands.items():
            yield self.ratio(f"{work} / importing networkx and pydantic", command, imports, 2.0, 2 * self.repeats + 1)

    def many_scripts(self) -> Iterator[Row]:
        (many := self.scratch / "many").mkdir()
        renamed_copies(self.scripts, many, 10)
        for mode, options in (("exact", ["--exact"]), ("ported", [])):
            commands = (self.compile(folder, "ir", *options)[len(PEXGRAPH) :] for folder in (many, self.scripts))
            ten, one = (growth.Run([*map(str, command)], self.clean) for command in commands)
            yield self.tenfold(f"10 copies / one, {mode}", ten, one)

    def each_command(self) -> Iterator[Row]:
        for case in growth.cases(self.scratch, self.out):
            yield self.tenfold(case.name, case.large, case.small)

    def long_functions(self) -> Iterator[Row]:
        long, short = self.scratch / "long.pex", self.scratch / "short.pex"
        for shape, has_branches in (("straight", False), ("all branches", True)):
            long.write_bytes(long_function(60_000, has_branches))
            short.write_bytes(long_function(6_000, has_branches))
            for mode, options in (("exact", ["--exact"]), ("ported", [])):
                commands = (self.compile(path, "ir", *options) for path in (long, short))
                yield self.ratio(f"60,000 instructions / 6,000, {shape}, {mode}", next(commands), next(commands), 12, 3)

    def many_ifs(self) -> Iterator[Row]:
        script, large, small = self.scratch / "ifs.pex", self.scratch / "large", self.scratch / "small"
        for shape, (mode, options) in product(IF_SHAPES, (("exact", ["--exact"]), ("ported", []))):
            for pack, ifs in ((large, 3_000), (small, 300)):
                script.write_bytes(many_ifs(ifs, shape))
                self.seconds(self.compile(script, "story", *options))
                shutil.rmtree(pack, ignore_errors=True)
                self.out.rename(pack)
            for work, command in self.pack_commands().items():
                yield self.ratio(f"3,000 ifs / 300, {shape}, {mode}, {work}", command(large), command(small), 10, 3)

    def pack_commands(self) -> dict[str, Callable[[Path], Command]]:
        return {
            "check": lambda path: [*PEXGRAPH, "check", path],
            "compile to PEX": lambda path: self.compile(path, "pex"),
        }

    def large_stories(self) -> Iterator[Row]:
        large, small = self.scratch / "large.json", self.scratch / "small.json"
        for make, size, unit in ((large_story, 1_000, "nodes"), (many_choices, 600, "choices in a node")):
            large.write_bytes(pexgraph.write_ir(make(10 * size)))
            small.write_bytes(pexgraph.write_ir(make(size)))
            commands = self.pack_commands() | {"compile to a mod": lambda path: self.compile(path, "mod")}
            for work, command in commands.items():
                yield self.ratio(f"{10 * size:,} {unit} / {size:,}, {work}", command(large), command(small), 10, 3)

    def expansion(self) -> Iterator[Row]:
        for statement in ("set c = a + b", "set a += b", "set c = a", "set c = 1 if a < b"):
            steps = most_steps(statement)
            yield Row(f"`{statement}` in the IR, at most", f"{steps} steps", "500", steps < 500)
        large, small, sizes = self.scratch / "large.story", self.scratch / "small.story", []
        for path, scenes in ((large, 1_000), (small, 100)):
            path.write_bytes(rich_story(scenes))
            self.seconds(self.compile(path, "ir"))
            sizes.append(sum(graph.stat().st_size for graph in (self.out / "data").rglob("*.json")) / 1e6)
        growth = sizes[0] / sizes[1]
        yield Row("1,000 scenes / 100, IR", f"{growth:.2f} ({sizes[0]:.1f} MB / {sizes[1]:.1f} MB)", "11", growth <= 11)
        yield self.ratio(
            "1,000 scenes / 100, compile to IR", self.compile(large, "ir"), self.compile(small, "ir"), 11, 3
        )
        yield self.ratio("1,000 scenes / 100, check", [*PEXGRAPH, "check", large], [*PEXGRAPH, "check", small], 11, 3)

    def editor(self) -> Iterator[Row]:
        (story := self.scratch / "edited").mkdir()
        editing.write_story(story)
        rounds = [
            (self.seconds([*PEXGRAPH, "check", story]), asyncio.run(editing.measure(story, 3)))
            for _ in range(self.repeats)
        ]
        cold = statistics.median(seconds for seconds, _ in rounds)
        for work, goal in editing.GOALS.items():
            ours = statistics.median(each for _, measured in rounds for each in measured[work])
            figure = f"{ours / cold:.2f} ({ours:.2f} s / {cold:.2f} s)"
            yield Row(f"{work} / cold check", figure, f"{goal}", ours / cold <= goal)

    def depth(self) -> Iterator[Row]:
        for what, make in (("calls", deep_calls), ("inheritance", deep_inheritance)):
            commands: list[Command] = []
            for depth in (1_000, 100):
                (folder := self.scratch / f"{what}-{depth}").mkdir()
                make(depth, folder)
                commands.append([*PEXGRAPH, "verify", folder])
            yield self.ratio(f"{what} 1,000 deep / 100, verify", commands[0], commands[1], 11, 3)

    def parsers(self) -> Iterator[Row]:
        """In this process, with validation, and with the collector set as the commands set it."""
        scripts = [pexgraph.read_pex(path.read_bytes()) for path in sorted(self.scripts.glob("*.pex"))]
        self.seconds(self.compile(self.scripts, "story", "--exact"))
        assembly = [pexgraph.write_pas(script) for script in scripts]
        lifted = [path.read_bytes() for path in self.out.rglob("*.story")]
        written = [path.read_bytes() for path in CORPUS.glob("ferry/*.story")] * 100
        gc.set_threshold(500_000)
        yield self.rate(".pas of the scripts", pexgraph.read_pas, assembly, 25_000)
        yield self.rate(".story of the scripts", pexgraph.read_story, lifted, 8_000)
        yield self.rate(".story of the corpus", pexgraph.read_story, written, 8_000)


SUITES = (
    "against_peer",
    "page",
    "adapting",
    "exploring",
    "cold_start",
    "many_scripts",
    "each_command",
    "long_functions",
    "many_ifs",
    "large_stories",
    "expansion",
    "editor",
    "depth",
    "parsers",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", type=Path, help="a folder of .pex files")
    parser.add_argument("peer", type=Path, help="the Champollion program")
    parser.add_argument("--plugin", type=Path, action="append", default=[], help="for porting; may be repeated")
    parser.add_argument("--mod", type=Path, default=LANTERN, help="a plugin in its Data folder, to adapt")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", choices=SUITES, action="append")
    given = parser.parse_args()
    for folder in ("driver", "frontend", "middle", "backend", "grammar", "runtime"):
        # As pip does when it installs; in a checkout, Python may have been told to keep no bytecode.
        compileall.compile_dir(CORPUS.parent / folder, quiet=1)
    compileall.compile_dir(Path(pexgraph.__file__).parent, quiet=1)
    pexgraph.check([CORPUS / "ferry", CORPUS / "papyrus"])  # the first use of each grammar builds its tables
    print("| work | measured | goal | met |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.scripts, given.peer.resolve(), given.plugin, given.mod, given.repeats, Path(scratch))
        for suite in given.only or SUITES:
            for row in getattr(bench, suite)():
                print(f"| {row.work} | {row.measured} | {row.goal} | {'yes' if row.is_met else 'no'} |", flush=True)


if __name__ == "__main__":
    main()
