"""Reads the manual, and runs its commands."""

import re

from click.testing import CliRunner
from golden import ROOT

from pexgraph.cli import cli

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def page(name):
    return PAGES[name].read_text("utf-8")


def blocks(name, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)
    assert found
    return found


def rows(text):
    """The cells of each table row that is not a heading."""
    lines = re.findall(r"^\|(?!-)(.*)\|\n(?!\|-)", text, re.MULTILINE)
    return [[cell.strip() for cell in line.split("|")] for line in lines]


def section(name, heading):
    return page(name).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def run(arguments):
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    codes = set(re.findall(r": (?:warning|error) ([A-Z_]+):", f": {result.stderr}"))
    assert result.exit_code == 0 and (not result.stderr or codes == {"MOD_LEFT_OUT"}), (
        arguments
    )  # a mod has no pictures
