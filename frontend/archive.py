"""Finds compiled scripts and string tables in BSA and BA2 archives, reading nothing else but the index."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lz4 import block, frame

from ..middle import text
from ..middle.diagnostics import PexgraphError, Place, refusal
from ..middle.limits import MAX_ARCHIVE_ENTRIES, MAX_ARCHIVE_SCRIPT_BYTES, MAX_PEX_BYTES, MIB
from .mapped import Bytes, mapped

Packing = Literal["none", "zlib", "lz4 frame", "lz4 block"]

_BSA_HEADER = struct.Struct("<8xIIII12x")
_BSA_FOLDERS = {104: struct.Struct("<8xI4x"), 105: struct.Struct("<8xI12x")}  # by version
_BSA_FILE = struct.Struct("<8xII")
_HAS_NAMES, _IS_PACKED, _EMBEDS_NAMES = 0x3, 0x4, 0x100
_FLIPS_PACKING = 1 << 30  # in a file's size

_BA2_HEADER = struct.Struct("<8x4sIQ")
_BA2_HEADER_SIZES = {1: 24, 7: 24, 8: 24, 2: 32, 3: 36}  # by version
_BA2_FILE = struct.Struct("<I4sI4xQII4x")
_BA2_LZ4 = 3  # the method that a version 3 header can name

_DAMAGED = "the archive is damaged: get a fresh copy"


@dataclass(frozen=True, slots=True)
class ArchivedFile:
    archive: Path
    name: str  # its path in the archive, with `/`; it may hold anything, `..` too
    size: int  # unpacked
    offset: int
    stored_size: int
    packing: Packing

    def read(self, limit: int = MAX_PEX_BYTES, kind: str = "a script") -> bytes:
        """`limit` is the size that this `kind` of file may have. Raises PexgraphError."""
        place = Place(str(self.archive), offset=self.offset)
        if max(self.size, self.stored_size) > limit:
            message = f"{self.name} is larger than the limit of {limit // MIB} MiB for {kind}"
            raise refusal("ARCHIVE_LIMIT", message, place, _DAMAGED)
        with mapped(self.archive) as data:
            if self.offset + max(self.stored_size, 0) > len(data):
                raise refusal("ARCHIVE_DAMAGED", f"the file is cut off before the end of {self.name}", place, _DAMAGED)
            content = _unpack(data[self.offset : self.offset + self.stored_size], self.size, self.packing)
        if content is None or len(content) != self.size:
            raise refusal("ARCHIVE_DAMAGED", f"{self.name} does not unpack", place, _DAMAGED)
        return content


def list_files(path: Path, suffixes: Sequence[str], encoding: str) -> list[ArchivedFile]:
    """`suffixes` are in lower case. Raises PexgraphError for a bad index. One bad entry fails only when it is read."""
    with mapped(path) as data:
        try:
            return list(_Index(data, path, suffixes, encoding).files())
        except (struct.error, IndexError, OverflowError):
            place = Place(str(path), offset=len(data))
            raise refusal("ARCHIVE_DAMAGED", "the file ends inside its index", place, _DAMAGED) from None


def list_scripts(path: Path, encoding: str = text.DEFAULT_ENCODING) -> list[ArchivedFile]:
    """Raises PexgraphError."""
    scripts = list_files(path, [".pex"], encoding)
    if sum(min(max(script.size, script.stored_size), MAX_PEX_BYTES) for script in scripts) > MAX_ARCHIVE_SCRIPT_BYTES:
        message = f"the scripts come to more than the limit of {MAX_ARCHIVE_SCRIPT_BYTES // MIB:,} MiB"
        raise refusal("ARCHIVE_LIMIT", message, Place(str(path)), "unpack the scripts that you need")
    return scripts


def _unpack(stored: bytes, size: int, packing: Packing) -> bytes | None:
    """At most one byte more than `size`, whatever the data would grow to; None if it is damaged."""
    if packing == "none":
        return stored
    if packing == "zlib":
        unpacker = zlib.decompressobj()
        try:
            content = unpacker.decompress(stored, size + 1)
        except zlib.error:
            return None
        return content if unpacker.eof else None
    try:
        if packing == "lz4 block":
            return bytes(block.decompress(stored, uncompressed_size=size))
        return bytes(frame.LZ4FrameDecompressor().decompress(stored, size + 1))
    except (block.LZ4BlockError, RuntimeError):
        return None


class _Index:
    def __init__(self, data: Bytes, path: Path, suffixes: Sequence[str], encoding: str) -> None:
        self.data, self.path, self.encoding = data, path, encoding
        self.suffixes = tuple(suffix.encode() for suffix in suffixes)

    def fault(self, code: str, message: str, remedy: str) -> PexgraphError:
        return refusal(code, message, Place(str(self.path), offset=0), remedy)

    def files(self) -> Iterator[ArchivedFile]:
        magic, version = self.data[:4], int.from_bytes(self.data[4:8], "little")
        if magic == b"BSA\0" and version in _BSA_FOLDERS:
            return self.bsa(version)
        if magic == b"BTDX" and version in _BA2_HEADER_SIZES:
            return self.ba2(version)
        is_archive = magic in (b"BSA\0", b"BTDX")
        message = f"unknown archive version {version}" if is_archive else "this is not a BSA or BA2 archive"
        remedy = "pexgraph reads the archives of Skyrim, Fallout 4 and Starfield"
        raise self.fault("ARCHIVE_UNKNOWN", message if len(self.data) else "the file is empty", remedy)

    def table(self, at: int, count: int, row: struct.Struct) -> bytes:
        if at + count * row.size > len(self.data):
            raise IndexError
        return self.data[at : at + count * row.size]

    def limit(self, count: int) -> None:
        if count > MAX_ARCHIVE_ENTRIES:
            message = f"the index has {count:,} entries; the limit is {MAX_ARCHIVE_ENTRIES:,}"
            raise self.fault("ARCHIVE_LIMIT", message, _DAMAGED)

    def name(self, raw: bytes) -> str:
        return text.decode(raw, self.encoding).replace("\\", "/").removeprefix("./")

    def bsa(self, version: int) -> Iterator[ArchivedFile]:
        data, folder_row = self.data, _BSA_FOLDERS[version]
        at, flags, folder_count, file_count = _BSA_HEADER.unpack_from(data)
        if flags & _HAS_NAMES != _HAS_NAMES:
            raise self.fault("ARCHIVE_UNKNOWN", "the archive does not name its files", "pack it again, with names")
        self.limit(max(folder_count, file_count))
        counts = [count for (count,) in folder_row.iter_unpack(self.table(at, folder_count, folder_row))]
        if sum(counts) != file_count:
            raise self.fault("ARCHIVE_DAMAGED", "the header and the folders disagree on the number of files", _DAMAGED)
        at += folder_count * folder_row.size
        files: list[tuple[bytes, tuple[int, ...]]] = []
        for count in counts:
            folder, at = data[at + 1 : at + data[at]], at + 1 + data[at]
            files += [(folder, row) for row in _BSA_FILE.iter_unpack(self.table(at, count, _BSA_FILE))]
            at += count * _BSA_FILE.size
        for folder, (size, offset) in files:
            end = data.find(b"\0", at)
            if end < 0:
                raise IndexError
            name, at = data[at:end], end + 1
            if name.lower().endswith(self.suffixes):
                is_packed = bool(flags & _IS_PACKED) != bool(size & _FLIPS_PACKING)
                packing: Packing = "none" if not is_packed else "zlib" if version == 104 else "lz4 frame"
                end = offset + size % _FLIPS_PACKING
                if flags & _EMBEDS_NAMES:
                    offset += 1 + int.from_bytes(data[offset : offset + 1])
                size = int.from_bytes(data[offset : offset + 4], "little") if is_packed else end - offset
                offset += 4 * is_packed
                name = folder + b"/" + name if folder else name
                yield ArchivedFile(self.path, self.name(name), max(size, 0), offset, end - offset, packing)

    def ba2(self, version: int) -> Iterator[ArchivedFile]:
        data, start = self.data, _BA2_HEADER_SIZES[version]
        kind, count, names_at = _BA2_HEADER.unpack_from(data)
        if kind in (b"DX10", b"GNMF"):  # textures
            return
        if kind != b"GNRL":
            raise self.fault("ARCHIVE_UNKNOWN", f"unknown kind of BA2 archive {text.decode(kind, 'ascii')}", _DAMAGED)
        self.limit(count)
        is_lz4 = version == 3 and struct.unpack_from("<I", data, start - 4)[0] == _BA2_LZ4
        rows = _BA2_FILE.iter_unpack(self.table(start, count, _BA2_FILE))
        for name_hash, extension, folder_hash, offset, packed_size, size in rows:
            if names_at:
                (length,) = struct.unpack_from("<H", data, names_at)
                name, names_at = data[names_at + 2 : names_at + 2 + length], names_at + 2 + length
                if len(name) < length:
                    raise IndexError
            else:  # the game needs only the hashes
                name = b"%08x/%08x.%s" % (folder_hash, name_hash, extension.rstrip(b"\0"))
            if name.lower().endswith(self.suffixes):
                packing: Packing = "none" if not packed_size else "lz4 block" if is_lz4 else "zlib"
                yield ArchivedFile(self.path, self.name(name), size, offset, packed_size or size, packing)
