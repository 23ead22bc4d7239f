"""Says in a writer's words why a line of a .story does not parse."""

import re
import unicodedata

from ...grammar.story_terms import COMMANDS
from ...middle.diagnostics import did_you_mean
from .words import QUOTES, LineFault, shown

_CONDITION = "a condition is like: coins >= 3 and not (met or name is unset)"
_EDGE = "an edge is like: -> node if coins >= 3 weight 2 once"
_SET = "write it like: set coins += 3, met = true, toggle lamp, unset name"
_SAY = 'a line is like: Boatman: "Three coins." voice=voice/coins.ogg; a quote inside it is written \\"'
_USAGE = {
    "==": "a node starts like: == name; its name has no spaces, and an odd one goes in `backticks`",
    "->": _EDGE,
    "from": "write it like: from node -> other",
    "*": 'an option is like: * "Pay" -> node if coins >= 3 else disable "Why not", or: * "Wait" continue',
    "choice": 'write choice, or choice "A prompt", with each option on a line of its own below',
    "jump": "write it like: jump label, or: jump label if coins >= 3",
    "graph": "write it like: graph namespace:name",
    "label": "write it like: label name",
    "optional": "write optional before an instruction",
    **dict.fromkeys(("set", "toggle", "unset"), _SET),
    **{
        name: f"write {' '.join([name, *map(str.upper, slots)])}, then any name=value"
        for name, slots in COMMANDS.items()
    },
}
_CLAUSE_WORDS = ("if", "else", "once", "weight", "and", "or", "is", "via", "continue")
_PLAIN_FORMS = {"、": ",", "。": ".", "【": "[", "】": "]", "→": "->", "—": "-", "–": "-", "−": "-", "•": "*"}
_PLAIN_FORMS |= {"≥": ">=", "≤": "<=", "≠": "!="}

# What stands at a fault, the cause, and the remedy.
_SLIPS = (
    (r"['‘’『«„”」]", "this is not a quote that opens a string", 'write "text"'),
    (r"\\", "a backslash cannot stand here", "paths are written with /"),
    (r"=>|-\s+>|--+>", "this is not an arrow", "write ->"),
    (r";|/\*|<!--", "this does not start a comment", "write # or //"),
)


def unknown_command(word: str, has_string: bool = False) -> LineFault | None:
    """The fault of a line that starts with this word, if no line can."""
    if word in _USAGE or ":" in word:
        return None
    if word in ("if", "else"):
        remedy = "put the condition after an edge or jump: -> node if coins >= 3"
    elif near := did_you_mean(word, _USAGE):
        remedy = f"{near} Words to show go in quotes"
    else:
        remedy = 'a speaker has a colon: Name: "text"' if has_string else 'words to show go in quotes: "text"'
    return LineFault("STORY_UNKNOWN_COMMAND", f"{shown(word)} is not a command", word, remedy)


def odd_character(line: str, at: int) -> LineFault | None:
    """The fault at `at`, if it is a quote left open or a character that only looks right."""
    character = line[at]
    if character in QUOTES and not re.match(rf"(?:[^\\{QUOTES[character]}]|\\.)*+{QUOTES[character]}", line[at + 1 :]):
        remedy = rf"end it with {QUOTES[character]} on the same line; a line break inside is written \n"
        return LineFault("STORY_UNCLOSED", f"this {character} is never closed", at, remedy)
    plain = _PLAIN_FORMS.get(character) or unicodedata.normalize("NFKC", character)
    if not character.isprintable():
        message = f"there is an invisible character here, U+{ord(character):04X}"
        return LineFault("STORY_CHARACTER", message, at, "remove it, or type an ordinary space")
    if plain != character and plain.isascii() and not character.isalnum() and character != "：":
        return LineFault(
            "STORY_CHARACTER", f"{character} is full-width or typographic punctuation", at, f"write {plain}"
        )
    return None


def explain(line: str, at: int | None) -> LineFault:
    """`at` is where the parser stopped, or None at the end of the line."""
    head = re.match(r"\s*(?:optional\s+(?=\S))?(==|->|\*|[\w:.-]*)", line)
    assert head is not None
    first, before = head[1], line[:at]
    is_dialogue = not first or (first not in _USAGE and re.match(r"[^\"“「{=]*(?::(?!\w)|：)", before) is not None)
    if at is not None and (fault := odd_character(line, at)):
        return fault
    if not is_dialogue and first[0].isalnum() and (fault := unknown_command(first)):
        return fault
    in_condition = re.search(r"\sif\b(?!.*\s(?:else|once|weight)\b)", before[-200:]) and first in (
        "->",
        "*",
        "jump",
        "from",
    )
    usage = _SAY if is_dialogue else _CONDITION if in_condition else _USAGE.get(first, "")
    if at is None and first.rstrip(":") in _USAGE and line.rstrip().endswith((":", "：")):
        return LineFault("STORY_SYNTAX", "this line takes no colon", len(line.rstrip()) - 1, "remove it")
    if at is None:
        is_open = any(line.count(left) > line.count(right) for left, right in ("()", "[]", "{}"))
        cause = "a bracket is never closed on this line" if is_open else "this line stops short"
        return LineFault("STORY_SYNTAX", cause, len(line.rstrip()), usage)
    return _unexpected(before.rstrip(), line[at:], at, usage)


def _unexpected(before: str, rest: str, at: int, usage: str) -> LineFault:
    word = re.split(r"(?<=.)[\s=\"]", rest, maxsplit=1)[0]
    for pattern, cause, remedy in _SLIPS:
        if re.match(pattern, rest):
            return LineFault("STORY_SYNTAX", cause, at, remedy)
    if word[0].isalnum() and before.endswith((":", "：", "*", "choice")):
        return LineFault(
            "STORY_SYNTAX", "words to show go in quotes", at, f'write "{rest[:40].partition("->")[0].strip()}"'
        )
    if usage == _CONDITION and re.match("[&|]|!(?!=)", rest):
        return LineFault("STORY_SYNTAX", "conditions are joined with words", at, "write and, or, not")
    if usage == _CONDITION and re.match("=(?!=)", rest):
        return LineFault("STORY_SYNTAX", "a condition compares with ==, not =", at, "write ==")
    if before.endswith(",") and word[0] in "]}":
        return LineFault("STORY_SYNTAX", "there is a comma before this closing bracket", at, "remove the comma")
    if before.endswith(" else"):
        return LineFault(
            "STORY_SYNTAX", "'else' needs 'disable' or 'hide'", at, 'write else disable "why", or else hide'
        )
    near = "" if word in _CLAUSE_WORDS or usage == _SAY else did_you_mean(word, _CLAUSE_WORDS)
    return LineFault("STORY_SYNTAX", f"{shown(word)} does not belong here", at, near or usage)
