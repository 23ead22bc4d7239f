"""The record of what pexgraph wrote in a folder, and the copies that later merges start from."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import lz4.frame
import orjson

from ...middle.limits import MAX_TEXT_FILE_BYTES
from ...middle.names import RECORD_FOLDER
from ...middle.saved_text import plain
from ..output import Staged, Staging

FORMAT_VERSION = 1

RECORD = f"{RECORD_FOLDER}/record.json"
PENDING = f"{RECORD_FOLDER}/pending.json"  # the next record, while files are being moved
BASES = f"{RECORD_FOLDER}/bases"

ADAPTED = "adapted"  # the kind of owner of an adapted story's files

DIGEST = re.compile("[0-9a-f]{16}")

# No root, drive, `..` or hidden folder, nor a name that Windows would take for another.
_NOT_A_TARGET = re.compile(r"[\\:\x00-\x1f]|(?:^|/)(?:[./]|$)|[. ](?:/|$)")


class Owner(NamedTuple):
    """What a file was compiled from."""

    kind: str
    namespace: str = ""
    name: str = ""
    source: str = ""  # a path from the output folder


class Version(NamedTuple):
    """A text that we made."""

    digest: str
    bundle: str  # the file in BASES that holds it


class Entry(NamedTuple):
    owner: Owner
    base: Version | None  # what the file's edits are edits of; None if it never was ours
    offered: Version | None = None  # what waits in CONFLICTS_FOLDER
    merged: str | None = None  # the digest of the merge that we last wrote


class Batch(NamedTuple):
    """Staged texts that belong together. Workers make these."""

    files: list[Staged]
    digests: list[str]
    bundle: Staged

    def version(self, position: int) -> Version:
        return Version(self.digests[position], self.bundle.target.rpartition("/")[2])


def is_target(path: str) -> bool:
    """Whether a record may name it."""
    return not _NOT_A_TARGET.search(path) and path == path.encode(errors="replace").decode()


def digest(data: bytes) -> str:
    """The same for a file that was only saved again."""
    return hashlib.sha256(plain(data).rstrip(b"\n")).hexdigest()[:16]


def stage_batch(staging: Staging, files: Iterable[tuple[str, bytes]]) -> Batch:
    files = list(files)
    digests = [digest(data) for _, data in files]
    # One copy for the batch: making a file costs more than filling it.
    bundle = lz4.frame.compress(b"\0".join(data for _, data in files))
    target = f"{BASES}/{digest(''.join(digests).encode())}"
    return Batch([staging.stage(*file) for file in files], digests, staging.stage(target, bundle))


def unbundle(bundle: bytes) -> dict[str, bytes]:
    """The texts by their digests; none if it is damaged."""
    try:
        texts = lz4.frame.LZ4FrameDecompressor().decompress(bundle, MAX_TEXT_FILE_BYTES).split(b"\0")
    except RuntimeError:
        return {}
    return {digest(text): text for text in texts}


@dataclass
class Record:
    entries: dict[str, Entry] = field(default_factory=dict)  # by target
    unknown: set[str] = field(default_factory=set)  # what was there before the record, and may be an older release's

    def bundles(self) -> set[str]:
        return {version.bundle for entry in self.entries.values() for version in (entry.base, entry.offered) if version}


def write_record(record: Record) -> bytes:
    """With a line for each file, so that version control can merge it."""
    groups: dict[Owner, dict[str, orjson.Fragment]] = {}
    for target, (owner, base, offered, merged) in sorted(record.entries.items()):
        row = [base and tuple(base), offered and tuple(offered), merged]
        # As text, since orjson's bytes keep a buffer of kilobytes each, however short they are.
        groups.setdefault(owner, {})[target] = orjson.Fragment(orjson.dumps(row).decode())
    owners = [owner._asdict() | {"files": files} for owner, files in sorted(groups.items())]
    data = {"format": FORMAT_VERSION, "owners": owners, "unknown": sorted(record.unknown)}
    return orjson.dumps(data, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
