"""UTF-8 text as editors save it."""

import codecs

from ..middle.diagnostics import Place, refusal
from ..middle.limits import MAX_TEXT_FILE_BYTES, MIB

_SAVE_AS_UTF8 = "save it with the encoding UTF-8"


def decode_utf8(data: bytes, file: str) -> str:
    """The text of a file, without its BOM. Raises PexgraphError."""
    if len(data) > MAX_TEXT_FILE_BYTES:
        raise refusal("TEXT_TOO_LARGE", f"the file is larger than {MAX_TEXT_FILE_BYTES // MIB} MiB", Place(file))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:4]:
        message = 'the file is UTF-16 (which Notepad calls "Unicode"), or is not text'
        raise refusal("TEXT_ENCODING", message, Place(file, 1, 1), _SAVE_AS_UTF8)
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        place = place_at(data.decode(errors="replace"), len(data[: error.start].decode()), file)
        message = f"the byte 0x{data[error.start]:02X} is not UTF-8; the file may have been saved as ANSI"
        raise refusal("TEXT_ENCODING", message, place, _SAVE_AS_UTF8) from None


def place_at(text: str, offset: int, file: str) -> Place:
    start = text.rfind("\n", 0, offset) + 1
    return Place(file, text.count("\n", 0, start) + 1, offset - start + 1, text[start:].partition("\n")[0].rstrip("\r"))
