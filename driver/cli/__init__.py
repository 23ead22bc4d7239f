"""The command line. Each command is one call of the public API."""

from .app import cli as cli
from .app import main as main
