"""Formats Papyrus assembly."""

import codecs

from ...middle import text
from ...middle.bytecode.pas_syntax import INDENT
from .lines import SPELLINGS, Line, Source
from .reader import MNEMONICS


def format_pas(data: bytes, file: str, encoding: str = text.DEFAULT_ENCODING) -> bytes:
    """Sets indents, spaces and the spelling of directives and mnemonics. Raises PexgraphError for bad syntax."""
    source = Source(data, file, encoding)
    source.raise_faults()
    lines: list[str] = []
    for line in source.lines:
        if line.code or line.comment:
            lines.append(_formatted(line))
        elif lines and lines[-1]:
            lines.append("")
    # The mark matters only where it overrules --encoding.
    mark = codecs.BOM_UTF8 * (codecs.lookup(source.encoding).name != codecs.lookup(encoding).name)
    return mark + text.encode("\n".join(lines).rstrip("\n") + "\n", source.encoding)


def _formatted(line: Line) -> str:
    if not line.code:
        return INDENT * line.depth + line.comment
    op = MNEMONICS.get(line.head)
    head = op.mnemonic if op else SPELLINGS.get(line.head) or line.code.split()[0]
    is_label = line.head[0] != "." and not op and not line.words
    words = [word.text for word in (line.words or () if line.overruled is None else line.overruled)]
    return INDENT * (line.depth - is_label) + " ".join(filter(None, [head, *words, line.comment]))
