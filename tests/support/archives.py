"""Builds archives from {path: bytes}. Names' hashes, which only the games use, are left as zeros."""

import struct
import zlib

import lz4.block
import lz4.frame


def bsa(files, version=105, packed=True, embed_names=False, flipped=()):
    """The files in `flipped` are packed if the others aren't, and the reverse."""
    folders = {}
    for path in files:
        folder, _, name = path.replace("/", "\\").rpartition("\\")
        folders.setdefault(folder.encode(), []).append((name.encode(), path))
    names = b"".join(name + b"\0" for members in folders.values() for name, _ in members)
    folder_names = sum(len(folder) + 1 for folder in folders)
    flags = 3 | 4 * packed | 0x100 * embed_names
    index = struct.pack("<4s8I", b"BSA\0", version, 36, flags, len(folders), len(files), folder_names, len(names), 0)
    for members in folders.values():
        index += struct.pack("<8xI4x" if version == 104 else "<8xI12x", len(members))
    start = len(index) + len(folders) + folder_names + 16 * len(files) + len(names)
    contents = b""
    for folder, members in folders.items():
        index += bytes([len(folder) + 1]) + folder + b"\0"
        for name, path in members:
            data = files[path]
            if packed != (path in flipped):
                data = struct.pack("<I", len(data)) + (zlib if version == 104 else lz4.frame).compress(data)
            if embed_names:
                data = bytes([len(folder) + 1 + len(name)]) + folder + b"\\" + name + data
            index += struct.pack("<8xII", len(data) | (path in flipped) << 30, start + len(contents))
            contents += data
    return index + names + contents


def ba2(files, version=1, packing="zlib", kind=b"GNRL"):
    extra = {2: bytes(8), 3: struct.pack("<8xI", 3 * (packing == "lz4"))}.get(version, b"")
    start = 24 + len(extra) + 36 * len(files)
    rows = contents = names = b""
    for path, data in files.items():
        stored = {"zlib": zlib.compress(data), "lz4": lz4.block.compress(data, store_size=False)}.get(packing)
        sizes = len(stored or b""), len(data)
        rows += struct.pack("<4x4s8xQIII", path[-3:].lower().encode(), start + len(contents), *sizes, 0xBAADF00D)
        contents += stored or data
        names += struct.pack("<H", len(path.encode())) + path.replace("/", "\\").encode()
    header = struct.pack("<4sI4sIQ", b"BTDX", version, kind, len(files), start + len(contents))
    return header + extra + rows + contents + names
