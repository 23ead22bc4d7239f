"""Graph ids for functions, and file names that are safe on Windows and cannot leave their folder."""

import hashlib
import re
from functools import lru_cache
from pathlib import PurePosixPath

from .bytecode.script import GETTER, SETTER, Site

WORLD_GRAPH = "world"  # of an adapted mod: it declares what the game would decide
GRAPHS_FOLDER = PurePosixPath("data/script/graphs")
SIDECARS_FOLDER = PurePosixPath("pex")
RECORD_FOLDER = ".pexgraph"
CONFLICTS_FOLDER = f"{RECORD_FOLDER}/conflicts"
MOD_HOST_PREFIX = "PexGraphMod_"  # of a script that only a story's mod has
GRAPH_SUFFIXES = (".json", ".story")
# Those of every game. A later game's own are good names in Skyrim, and are not names in its own scripts.
PAPYRUS_KEYWORDS = frozenset(
    """as auto autoreadonly bool else elseif endevent endfunction endif endproperty endstate endwhile event extends
    false float function global if import int length native new none parent property return scriptname self state string
    true while""".split()  # noqa: SIM905
)

_IN_GRAPHS = f"{GRAPHS_FOLDER}/"
_MAX_NAME_BYTES = 200  # leaves room for a suffix within both the IR's 256 and a file system's 255
_MAX_FOLDERS = 12  # of a namespaced script; with names at their longest, its path still fits
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]|[. ]\Z|\A\.')  # a leading dot would hide the file
_SPECIAL_IN_ID = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\s\ufeff#%@.\U0010fe80-\U0010feff]')
_DEVICE = re.compile(r"(?=(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|\Z)).", re.IGNORECASE)


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02x}" for byte in match[0].encode())


def _avoid_device(name: str) -> str:
    device = _DEVICE.match(name)
    return _percent(device) + name[1:] if device else name


def digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def shorten(name: str, limit: int = _MAX_NAME_BYTES) -> str:
    if len(name) * 4 <= limit:
        return name
    raw = name.encode()
    if len(raw) <= limit:
        return name
    return f"{raw[: limit - 13].decode(errors='ignore')}~{digest(name, 12)}"


@lru_cache(maxsize=16384)
def id_part(name: str) -> str:
    """A Papyrus name as one dot-free piece of an id."""
    return _SPECIAL_IN_ID.sub(_percent, name) or "%"


def _folders(script: str) -> list[str]:
    parts = script.split(":")
    return parts if all(parts) and len(parts) <= _MAX_FOLDERS else [script]


@lru_cache(maxsize=256)
def script_id(script: str) -> str:
    """`A:B` is `a/b`."""
    return shorten("/".join(_avoid_device(id_part(part.lower())) for part in _folders(script)), 100)


@lru_cache(maxsize=1024)
def function_id(site: Site) -> str:
    """A function's local name."""
    suffix = {GETTER: "@-get", SETTER: "@-set"}.get(site.kind) or (f"@{id_part(site.state)}" if site.state else "")
    return shorten(f"{script_id(site.object)}.{id_part(site.name)}{suffix}".lower())


def function_key(site: Site) -> str:
    """What a function's versions in all states have in common."""
    return function_id(Site(site.object, "", site.name, site.kind))


def file_name(name: str) -> str:
    return shorten(_avoid_device(_FORBIDDEN.sub(_percent, name)), 240) or "%"


def graph_path(graph_id: str, suffix: str, escape_capitals: bool = False) -> str:
    namespace, _, local_name = graph_id.partition(":")
    if escape_capitals:
        local_name = re.sub(".", lambda c: c[0] if c[0] == c[0].lower() else _percent(c), local_name)
    return "/".join([str(GRAPHS_FOLDER), *map(file_name, [namespace, *local_name.split("/")])]) + suffix


def other_form(path: str) -> str | None:
    """The .story for a graph's .json, and the reverse."""
    if not path.startswith(_IN_GRAPHS):
        return None
    stem, _, suffix = path.rpartition(".")
    return f"{stem}.{'story' if suffix == 'json' else 'json'}"


def sidecar_path(script: str, namespace: str = "") -> str:
    """The namespace is for a script whose name another namespace of the pack already has."""
    return f"{SIDECARS_FOLDER}/{script_id(script)}{namespace and '@' + namespace}.json"


def script_path(script: str, suffix: str) -> str:
    """The game looks for `A:B:C` at `A/B/C.pex`."""
    return "/".join(map(file_name, _folders(script))) + suffix


def part_id(graph_id: str, part: int) -> str:
    """Of the graphs that a large function is split over, counted from 0."""
    return f"{graph_id}@-part{part + 1}" if part else graph_id


class UniqueNames:
    """Hands out names that differ even where case is ignored."""

    def __init__(self, *taken: str, separator: str = "-") -> None:
        self._next = {name.lower(): 2 for name in taken}
        self._separator = separator

    def claim(self, wanted: str) -> str:
        name, key = wanted, wanted.lower()
        while name.lower() in self._next:
            name = f"{wanted}{self._separator}{self._next[key]}"
            self._next[key] += 1
        self._next[name.lower()] = 2
        return name
