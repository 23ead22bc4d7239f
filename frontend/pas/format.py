"""Formats Papyrus assembly."""

from collections.abc import Iterator

from ...middle import text
from ...middle.bytecode.pas_syntax import INDENT, MNEMONICS
from ...middle.saved_text import saved_like
from .parser import parse
from .source import PasSource
from .tree import Comment


def format_pas(data: bytes, file: str, encoding: str = text.DEFAULT_ENCODING) -> bytes:
    """Sets indents, spaces and the spelling of directives and mnemonics. Raises PexgraphError for bad syntax."""
    source = PasSource(data, file, encoding)
    lines: list[str] = []
    for line in _lines(source):
        if line or (lines and lines[-1]):
            lines.append(line)
    return saved_like(data, text.encode("\n".join(lines).rstrip("\n") + "\n", source.encoding))


def _lines(source: PasSource) -> Iterator[str]:
    root, shapes = parse(source)
    source.raise_faults()
    for statement, depth in root.walk():
        head, (own, *after) = statement.head, statement.comments
        op = MNEMONICS.get(head.value.lower())
        spelled = op.mnemonic if op else shapes.spellings.get(head.type, head.value)
        # It may be a label that has yet to get its colon.
        is_label = statement.rule in ("label", "instruction") and not op and not statement.words
        words = [spelled, *(word.strip() for word in statement.words), _comment(source, own)]
        yield INDENT * (depth - is_label) + " ".join(filter(None, words))
        indent = INDENT * (depth + (statement.closing is not None))
        for comment in after:
            yield indent + _comment(source, comment) if comment else ""


def _comment(source: PasSource, comment: Comment | None) -> str:
    return source.rest_of_line(comment.opening).rstrip() if comment else ""
