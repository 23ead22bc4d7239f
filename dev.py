"""Sets pexgraph up in .venv, and runs the demo or the tests. Needs only Python 3.11 or later.

python dev.py demo              adapt and compile corpus/ into out/, and open a page that plays a mod
python dev.py test [ARGUMENT]   run the tests; arguments go to pytest
"""

import os
import shlex
import subprocess
import sys
import venv
import webbrowser
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")

PAGE = "out/lantern.html"
DEMO = (
    "adapt corpus/lantern -o out/lantern --namespace lantern",
    f"view out/lantern -o {PAGE}",
    "compile corpus/papyrus --to ir --exact -o out/exact",
    "compile out/exact --to pex -o out/pex",
    "compile out/pex --to story --plugin corpus/papyrus/TollBridge.esp -o out/ported",
    "verify out/pex --plugin corpus/papyrus/TollBridge.esp",
    "compile corpus/light --to pex -o out/light",
    "view corpus/light --reader --assets corpus/light/assets -o out/light.html",
    "view out/ported -o out/ported.html",
)


def run(module: str, *arguments: str) -> None:
    if status := subprocess.run([PROGRAMS / "python", "-m", module, *arguments], cwd=ROOT).returncode:
        sys.exit(status)


def set_up(requirement: str) -> None:
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing pexgraph in {ENVIRONMENT}", flush=True)
    # mypy sees the whole package only through a strict install, which must be redone when a file is added.
    strict = "--config-settings=editable_mode=strict"
    run("pip", "install", "--quiet", "--disable-pip-version-check", strict, "--editable", requirement)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before pip can say so)
        sys.exit("pexgraph needs Python 3.11 or later")
    if arguments == ["demo"]:
        set_up(".")
        for command in DEMO:
            print(f"\n$ pexgraph {command}", flush=True)
            run("pexgraph", *shlex.split(command))
        print(f"\nOpen {PAGE} in a browser, to play the adapted mod. The command is {PROGRAMS / 'pexgraph'}")
        if sys.stdout.isatty():
            webbrowser.open((ROOT / PAGE).as_uri())
    elif arguments[:1] == ["test"]:
        set_up(".[dev]")
        run("pytest", "--numprocesses=auto", *arguments[1:])
    else:
        print(__doc__, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main(sys.argv[1:])
