"""What an editor or git may change in a text file without editing it: the BOM and the line ends."""

import codecs
import re


def plain(data: bytes) -> bytes:
    """Without a BOM, and with LF."""
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def saved_like(original: bytes, data: bytes) -> bytes:
    """`data`, which has LF and no BOM, with the BOM of `original` and the end of its first line."""
    line_end = re.search(rb"\r?\n", original) or re.search(rb"\r", original)
    mark = codecs.BOM_UTF8 * original.startswith(codecs.BOM_UTF8)
    return mark + data.replace(b"\n", line_end[0] if line_end else b"\n")
