"""Formats a .story: spacing, indents, quotes and blank lines. Comments and meaning stay."""

from lark import Token

from ...grammar.story_terms import INDENT, quote
from ...middle.diagnostics import Diagnostic, PexgraphError
from ...middle.limits import MAX_FAULTS_PER_FILE
from .assembly import WORDS
from .reader import diagnose, split_lines
from .syntax import is_blank, parse_line, tokens
from .words import LineFault, spelling

_NO_SPACE_BEFORE = (",", ")", "]", "}", ":")
_NO_SPACE_AFTER = ("(", "[", "{", "@", "all(", "any(")


def format_story(data: bytes, file: str) -> bytes:
    """Raises PexgraphError where a line does not parse."""
    lines: list[str] = []
    faults: list[Diagnostic] = []
    for index, line in enumerate(split_lines(data, file)):
        try:
            text = line.strip() if is_blank(line) else _formatted(line)
        except LineFault as fault:
            faults.append(diagnose(fault, file, index, line))
            if len(faults) >= MAX_FAULTS_PER_FILE:
                break
            continue
        if text and not is_blank(text):
            _arrange_above(lines, text)
        if text or (lines and lines[-1]):
            lines.append(text)
    if faults:
        raise PexgraphError(*faults)
    return "".join(f"{line}\n" for line in (lines if lines and lines[-1] else lines[:-1])).encode()


def _arrange_above(lines: list[str], text: str) -> None:
    """Comments right above a line go with it: they take its indent, and the blank line above a heading."""
    start = len(lines)
    while start and lines[start - 1] and is_blank(lines[start - 1]):
        start -= 1
    if text.startswith(INDENT):
        lines[start:] = [INDENT + comment for comment in lines[start:]]
    elif text.startswith(("== ", "graph ")) and start and lines[start - 1]:
        lines.insert(start, "")


def _formatted(line: str) -> str:
    parse_line(line)
    words = tokens(line)
    comment = line[words[-1].end_pos :].strip()
    if words[-1].type == "ASSEMBLY":
        parts = [*words[:-1], *(word[0] for word in WORDS.finditer(words[-1]))]
        comment = parts.pop().strip() if is_blank(parts[-1]) else ""
        code = " ".join(parts)
    elif words[0].type == "_NODE_MARK":
        code = f"== {words[1]}"
    else:
        code, is_glued = "", True
        for word in words:
            text = _spelled(word)
            code += text if is_glued or text in _NO_SPACE_BEFORE else f" {text}"
            is_glued = text in _NO_SPACE_AFTER or word.type == "ATTRIBUTE"
    return (INDENT if words[0] == "*" else "") + code + (f"  {comment}" if comment else "")


def _spelled(word: Token) -> str:
    if word.type == "STRING" and word[0] != '"':
        return quote(spelling(word))
    if word.type in ("SPEAKER", "_COLON", "ATTRIBUTE"):
        return word[:-1].rstrip() + ("=" if word.type == "ATTRIBUTE" else ":")
    return word
