"""The command line as a process: its statuses, its streams, its workers and its signals."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from click.testing import CliRunner
from golden import ROOT
from packs import COMMAND, PAPYRUS, PLUGIN, assembled, command, compile_to, put, tree

from pexgraph import Options, read_pex, write_pex
from pexgraph.cli.app import cli

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX's signals, limits or pipes")


@pytest.fixture(scope="module")
def mod(tmp_path_factory):
    """Large enough to be shared out among processes."""
    folder = tmp_path_factory.mktemp("mod")
    script = read_pex((ROOT / "corpus/expected/papyrus/TollBridge.pex").read_bytes())
    script.objects[0].doc = "padding " * 2000
    for number in range(12):
        script.objects[0].name = f"Bridge{number}"
        put(folder / f"Bridge{number}.pex", script)
    return folder


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("compile Door.pex --to ir -o out", 0, "compiled 1 script to "),
        ("compile Door.pex Cut.pex --to PAS -o out", 1, "Cut.pex: byte 30 (0x1E): error PEX_CUT_OFF"),
        ("compile Gone.pex --to ir -o out", 1, "FILE_UNREADABLE"),
        ("compile Door.pex --to ir -o out --plugin Gone.esp", 1, "FILE_UNREADABLE"),
        ("compile Door.pex --to ir -o out --bindings Door.pex", 1, "error"),
        ("check Door.pex", 0, "checked 1 file"),
        ("check dead.story", 0, "(1 warning)"),
        ("check dead.story --strict", 1, "warning LINT_DEAD_LINK"),
        ("fmt dead.story --check", 1, "FMT_DIFFERS"),
        ("verify Door.pex", 0, "none differs"),
        ("view Door.pex -o a.dot", 0, "a.dot"),
        ("compile Door.pex -o out", 2, "--to"),
        ("compile Door.pex --to ir", 2, "-o"),
        ("compile --to ir -o out", 2, "INPUT"),
        ("compile Door.pex --to esp -o out", 2, "esp"),
        ("compile Door.pex --to ir -o out -j 0", 2, "--jobs"),
        ("compile Door.pex --to ir -o out --namespace Core!", 2, "namespace"),
        ("compile Door.pex --to ir -o out --namespace core", 2, "reserved"),
        ("check Door.pex --encoding utf-16", 2, "cp1252"),
        ("check Door.pex --encoding klingon", 2, "cp1252"),
        ("view Door.pex -o a.jpg", 2, ".svg"),
        ("decompile Door.pex", 2, "decompile"),
        ('check Mod"', 2, "backslash"),
        ('adapt Mod"-o-out', 2, "backslash"),  # and not that -o is missing
    ],
)
def test_exit_statuses(line, status, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(tmp_path / "Door.pex", assembled())
    put(tmp_path / "Cut.pex", write_pex(assembled())[:30])
    put(tmp_path / "dead.story", "graph t:main\n==   start\n-> t:gone#start\n")
    result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
    assert (result.exit_code, said in result.output) == (status, True), result.output
    assert len(result.stdout.splitlines()) == (status < 2) and bool(result.stderr) >= bool(status)


@pytest.mark.parametrize("exact", [True, False])
def test_output_depends_on_neither_jobs_nor_hashing(exact, mod, tmp_path):
    for seed in (1, 2):
        line = ["compile", mod, "--to=story", f"--plugin={PLUGIN}", f"-j{seed}", "-o", tmp_path / str(seed)]
        assert command(*line, *["--exact"] * exact, env={"PYTHONHASHSEED": str(seed)}).returncode == 0
    assert tree(tmp_path / "1", with_record=True) == tree(tmp_path / "2", with_record=True)


def test_workers_that_are_started_as_on_windows(mod, tmp_path):
    program = "import multiprocessing as m, pexgraph.cli as c; m.set_start_method('spawn'); c.main()"
    for line in (
        [mod, "--to=ir", "-o", tmp_path / "spawned"],
        [tmp_path / "spawned", "--to=pex", "-o", tmp_path / "a"],
    ):
        subprocess.run([sys.executable, "-c", program, "compile", "-j2", *line], check=True, capture_output=True)
    compile_to(mod, "ir", tmp_path / "plain", Options())
    compile_to(tmp_path / "plain", "pex", tmp_path / "b")
    assert tree(tmp_path / "spawned") == tree(tmp_path / "plain") and tree(tmp_path / "a") == tree(tmp_path / "b")


def test_a_console_that_is_not_utf8(tmp_path):
    put(tmp_path / "名/Дверь.pex", b"cut")
    put(tmp_path / "名/Door.pex", assembled())
    finished = command("compile", "名", "--to=ir", "-o", "出", env={"PYTHONIOENCODING": "cp866"}, cwd=tmp_path)
    assert finished.returncode == 1
    assert "Дверь.pex" in finished.stderr.decode("cp866") and b" in \\u51fa" in finished.stdout


@needs_posix
def test_streams_that_cannot_be_written_to(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    line = ["compile", PAPYRUS / "DockingBay.pas", "--to=pex", "-o", tmp_path]
    assert command(*line, stdout=writer).stderr == b""
    os.close(writer)
    with open(os.devnull, "rb") as read_only:
        finished = command(*line, stdout=read_only)
    assert finished.returncode == 1 and finished.stderr.startswith(b"pexgraph: stopped")
    assert command(*line, preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert list(tree(tmp_path)) == ["DockingBay.pex"]


@needs_posix
def test_a_write_that_fails_half_way_leaves_no_file(mod, tmp_path):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    line = ["compile", mod, "--to=ir", "--exact", "-j2", "-o", tmp_path / "out"]
    finished = command(*line, preexec_fn=limit_files, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert finished.returncode == 1 and finished.stderr.count(b"FILE_UNWRITABLE") == 12
    assert os.listdir(tmp_path) == []


@needs_posix
def test_a_terminal_shows_progress(mod, tmp_path):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    os.mkfifo(slow := tmp_path / "Slow.pex")
    with subprocess.Popen([*COMMAND, "check", mod, slow, "-j1"], stdout=terminal, stderr=terminal):
        with open(slow, "wb"):
            time.sleep(0.3)  # a quicker run shows no bar
        os.close(terminal)
        assert b"/13 [" in os.read(screen, 10_000)
    os.close(screen)


def wait_for(condition):
    for _ in range(6000):
        if outcome := condition():
            return outcome
        time.sleep(0.01)
    raise TimeoutError


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@needs_posix
@pytest.mark.parametrize("ending", ["Ctrl-C", "hang-up", "SIGTERM", "SIGKILL", "worker killed"])
def test_being_ended_leaves_no_file_and_no_process(ending, mod, tmp_path):
    os.mkfifo(stuck := tmp_path / "Stuck.pex")  # whoever opens it waits, so the run cannot finish first
    output = tmp_path / "out"
    line = [*COMMAND, "compile", mod, stuck, "--to=ir", "--exact", "-j2", "-o", output]

    def as_in_a_terminal():
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    with subprocess.Popen(line, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=as_in_a_terminal) as process:
        try:
            wait_for(lambda: len(list(output.glob(".*/*"))) >= 12 * 11)
            workers = psutil.Process(process.pid).children(recursive=True)
            assert len(workers) >= 2
            if ending == "worker killed":
                workers[-1].kill()
            elif ending.startswith("SIG"):
                process.send_signal(getattr(signal, ending))
            else:
                os.killpg(process.pid, signal.SIGINT if ending == "Ctrl-C" else signal.SIGHUP)
            said = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    wait_for(lambda: all(map(is_gone, workers)))
    assert process.returncode != 0 and b"Traceback" not in said
    assert (b"WORKER_DIED" in said) == (ending == "worker killed")
    if ending == "SIGKILL":  # only the next run can tidy up after it
        assert all(name.startswith(".pexgraph-") for name in os.listdir(output))
        compile_to(mod / "Bridge0.pex", "pex", output)
        assert os.listdir(output) == ["Bridge0.pex"]
    else:
        assert not output.exists()
