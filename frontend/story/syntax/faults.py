"""Says in a writer's words why a line of a .story does not parse, and guesses what it was meant to be."""

import re
import unicodedata

from lark import Token, UnexpectedInput, UnexpectedToken

from ....grammar.story_terms import COMMANDS
from ....middle.graph import actions
from ....middle.limits import MAX_LINE_LENGTH
from ....middle.rich.model import VARY_MODES
from . import guesses
from .nesting import BRACKET_DEPTHS
from .tree import Branch, EdgeLine, GraphHeading, NodeHeading, Option, Statement, Step
from .words import QUOTES, LineFault, shown

_CONDITION = "a condition is like: coins >= 3 and not (met or name is unset)"
_EDGE = "an edge is like: -> node if coins >= 3 weight 2 once"
_SET = "write it like: set coins += 3, met = true, toggle lamp, unset name"
_SAY = 'a line is like: Boatman: "Three coins." voice=voice/coins.ogg; a quote inside it is written \\"'
_OTHER = 'write an extension like: namespace:name key=value, or a line like: Boatman: "Three coins."'
_IN_QUOTES = "words to show go in quotes"
_VARY = 'write it like: cycle "One." | "Two.", or: Boatman: cycle "One." | "Two."'
_USAGE = {
    "==": "a node starts like: == name; its name has no spaces, and an odd one goes in `backticks`",
    "->": _EDGE,
    "from": "write it like: from node -> other",
    "*": 'an option is like: * "Pay" -> node if coins >= 3 else disable "Why"; with no arrow, its lines go under it',
    "choice": 'write choice, or choice "A prompt", with each option on a line of its own below',
    "jump": "write it like: jump label, or: jump label if coins >= 3",
    **dict.fromkeys(("if", "elif"), "write it like: if coins >= 3, with its lines indented under it"),
    "else": "write else alone, with its lines indented under it",
    "var": "write it like: var coins = 5 in 0..99, or: var met = false",
    "const": "write it like: const PRICE = 3",
    "call": "write it like: call graph, or: call graph#node; it takes no arguments, so set flags first",
    "return": "write return, or: return if coins < 3; it gives no value, so set a flag first",
    **dict.fromkeys(VARY_MODES, _VARY),
    "graph": "write it like: graph namespace:name",
    "label": "write it like: label name",
    "optional": "write optional before an instruction",
    **dict.fromkeys(("set", "toggle", "unset"), _SET),
    **{
        name: f"write {' '.join([name, *map(str.upper, slots)])}, then any name=value"
        for name, slots in COMMANDS.items()
    },
    **{op.removeprefix(actions.PREFIX): actions.usage(op) for op in actions.ACTIONS},
}
_CLAUSE_WORDS = ("if", "else", "once", "weight", "and", "or", "is", "via", "continue")
_PLAIN_FORMS = {"、": ",", "。": ".", "【": "[", "】": "]", "→": "->", "—": "-", "–": "-", "−": "-", "•": "*"}
_PLAIN_FORMS |= {"≥": ">=", "≤": "<=", "≠": "!="}

_MEANT = {"graph": GraphHeading, "=": NodeHeading, "*": Option, "->": EdgeLine, "from": EdgeLine}
_MEANT |= dict.fromkeys(("if", "elif", "else"), Branch)
_OPENING = re.compile(r"\s*+(graph(?=[ \t])|=|\*|->|(?:from|if|elif|else)\b)")
_DEFINITION = re.compile(r"\s*+label\b|.*?\b(?:id|label)\s*+=", re.IGNORECASE)

# What stands at a fault, the cause, and the remedy.
_SLIPS = (
    (r"['‘’『«„”」]", "this is not a quote that opens a string", 'write "text"'),
    (r"\\", "a backslash cannot stand here", "paths are written with /"),
    (r"=>|-\s+>|--+>", "this is not an arrow", "write ->"),
    (r";|/\*|<!--", "this does not start a comment", "write # or //"),
)
_CONDITION_SLIPS = (
    (r"[&|]|!(?!=)", "conditions are joined with words", "write and, or, not"),
    (r"=(?!=)", "a condition compares with ==, not =", "write =="),
)


def unknown_command(word: Token) -> LineFault | None:
    """The fault of a line that starts with this word, if no line can."""
    if word in _USAGE or ":" in word:
        return None
    remedy = f'{_IN_QUOTES}, as in: Boatman: "Three coins."'
    return LineFault("STORY_UNKNOWN_COMMAND", f"{shown(word)} is not a command", word, remedy)


def explain(error: UnexpectedInput | LineFault, tokens: list[Token], line: str) -> LineFault:
    """`tokens` are those that the parser took from the line before it stopped."""
    if len(line) > MAX_LINE_LENGTH:
        return too_long()
    fault = error if isinstance(error, LineFault) else _syntax_fault(error, tokens, line)
    is_invisible = not line[fault.column - 1 : fault.column].isprintable()
    return fault if is_invisible or fault.code in ("STORY_TOO_DEEP", "STORY_INDENT") else _guess(fault, line) or fault


def _guess(fault: LineFault, line: str) -> LineFault | None:
    """A better account of the line than `fault`, which knows only how far the parser got."""
    first = re.split(r"(?<=.)[\s,]", line.strip(), maxsplit=1)[0]

    def no_command(remedy: str) -> LineFault:
        return LineFault("STORY_UNKNOWN_COMMAND", f"{shown(first)} is not a command", remedy=remedy)

    if habit := guesses.other_language(line):
        return LineFault("STORY_SYNTAX", habit[0], remedy=habit[1])
    if speaker := guesses.odd_speaker(line):
        message = f"the speaker {shown(speaker)} has a character that means something else outside quotes"
        return LineFault("STORY_SYNTAX", message, remedy=f'quote it: {guesses.in_quotes(speaker)}: "text"')
    if command := guesses.misspelt_command(line):
        return no_command(f"did you mean '{command}'?")
    if guesses.is_bulleted(line):
        return LineFault("STORY_SYNTAX", "an option starts with a star", remedy='write it like: * "Pay" -> node')
    is_unknown = fault.code == "STORY_UNKNOWN_COMMAND"
    if is_unknown and (remedy := guesses.other_statement(line)):
        return no_command(remedy)
    if guesses.is_prose(line) and (is_unknown or first[0].isalnum() or first[0] in ".…¿¡"):
        if first in _USAGE:
            return LineFault("STORY_SYNTAX", _IN_QUOTES, remedy=f"write {guesses.in_quotes(line)}")
        return no_command(f"{_IN_QUOTES}: {guesses.in_quotes(line)}")
    return None


def _syntax_fault(error: UnexpectedInput, tokens: list[Token], line: str) -> LineFault:
    found = error.token.type if isinstance(error, UnexpectedToken) else None  # none where no terminal matches
    column = error.column
    if len(tokens) > 1 and tokens[0].type == "OPTIONAL":
        tokens = tokens[1:]
    head = tokens[0] if tokens else Token("", "")
    if tokens and tokens[-1].type == "NOTE":
        column = tokens[-1].column or column
    elif found != "NEWLINE" and (fault := _odd_character(line[column - 1], column, found is not None)):
        return fault
    if head.type == "OPCODE":
        return not_an_operand(line[column - 1 :], column)
    if head.type == "NAME" and head[0].isalnum() and (fault := unknown_command(head)):
        return fault
    if found == "NEWLINE":
        return _cut_short(tokens, len(line.rstrip()) + 1)
    expected = error.expected if isinstance(error, UnexpectedToken) else set()
    return _unexpected(tokens, line[column - 1 :], column, [word for word in _CLAUSE_WORDS if word.upper() in expected])


def too_long() -> LineFault:
    return LineFault("STORY_LINE_TOO_LONG", f"this line has more than {MAX_LINE_LENGTH:,} characters")


def not_an_operand(rest: str, at: Token | int) -> LineFault:
    word = rest.split(maxsplit=1)[0]
    remedy = 'write a name, a number, a "string", true, false, none or a $flag, with spaces between'
    return LineFault("STORY_SYNTAX", f"{shown(word)} is not an operand", at, remedy)


def _odd_character(character: str, column: int, starts_a_token: bool) -> LineFault | None:
    """The fault of a quote left open, or of a character that only looks right."""
    if character in QUOTES and not starts_a_token:
        remedy = rf"end it with {QUOTES[character]} on the same line; a line break inside is written \n"
        return LineFault("STORY_UNCLOSED", f"this {character} is never closed", column, remedy)
    plain = _PLAIN_FORMS.get(character) or unicodedata.normalize("NFKC", character)
    if not character.isprintable():
        message = f"there is an invisible character here, U+{ord(character):04X}"
        return LineFault("STORY_CHARACTER", message, column, "remove it, or type an ordinary space")
    if plain != character and plain.isascii() and not character.isalnum() and character != "：":
        message = f"{character} is full-width or typographic punctuation"
        return LineFault("STORY_CHARACTER", message, column, f"write {plain}")
    return None


def _is_in_condition(tokens: list[Token]) -> bool:
    clauses = [token.type for token in tokens if token.type in ("IF", "ELIF", "ELSE", "ONCE", "WEIGHT", "ATTRIBUTE")]
    return clauses[-1:] in (["IF"], ["ELIF"])


def _first_word(tokens: list[Token]) -> str:
    """All that stands before a colon is taken for a speaker, even where a command was meant."""
    if not tokens:
        return ""
    return "==" if tokens[0].type == "_NODE_MARK" else tokens[0].partition(" ")[0]


def _is_dialogue(tokens: list[Token]) -> bool:
    return not tokens or (tokens[0].type != "NAME" and _first_word(tokens) not in _USAGE)


def _usage(tokens: list[Token]) -> str:
    if _is_in_condition(tokens):
        return _CONDITION
    if any(token.type.lower() in VARY_MODES for token in tokens):
        return _VARY
    return _SAY if _is_dialogue(tokens) else _USAGE.get(_first_word(tokens), _OTHER)


def _cut_short(tokens: list[Token], end: int) -> LineFault:
    if tokens[-1].type == "SPEAKER" and _first_word(tokens).rstrip(":：") in _USAGE:
        return LineFault("STORY_SYNTAX", "this line takes no colon", (tokens[-1].end_column or end) - 1, "remove it")
    if tokens[-1].type == "SPEAKER":
        remedy = 'a speaker\'s words go on the same line: Boatman: "Three coins."; a node starts like: == name'
        return LineFault("STORY_SYNTAX", "nothing follows this colon", end, remedy)
    is_open = sum(BRACKET_DEPTHS.get(token.type, 0) for token in tokens) > 0
    cause = "a bracket is never closed on this line" if is_open else "this line stops short"
    return LineFault("STORY_SYNTAX", cause, end, _usage(tokens))


def _unexpected(tokens: list[Token], rest: str, column: int, clauses: list[str]) -> LineFault:
    """`clauses` are the keywords that could stand where `rest` does."""

    def fault(cause: str, remedy: str) -> LineFault:
        return LineFault("STORY_SYNTAX", cause, column, remedy)

    if tokens and tokens[-1].type == "STRING" and _closes_again(tokens[-1], rest):
        return fault("a quote inside the string has ended it", f"write the inner one as \\{tokens[-1][-1]}")
    if tokens and tokens[-1].type == "NAME" and tokens[-1].end_column == column and rest[0] in "'’":
        return fault("a name cannot hold an apostrophe", "leave it out, or put the name between `backticks`")
    for pattern, cause, remedy in _SLIPS + (_CONDITION_SLIPS if _is_in_condition(tokens) else ()):
        if re.match(pattern, rest):
            return fault(cause, remedy)
    word = re.split(r"(?<=.)[\s=\"]", rest, maxsplit=1)[0]
    previous = tokens[-1].type if tokens else None
    if word[0].isalnum() and previous in ("SPEAKER", "_COLON", "_STAR", "_CHOICE"):
        return fault(_IN_QUOTES, f'write "{rest[:40].partition("->")[0].strip()}"')
    if previous == "COMMA" and word[0] in "]}":
        return fault("there is a comma before this closing bracket", "remove the comma")
    if word[0] in ":：" and tokens and tokens[0].type in ("IF", "ELIF", "_STAR"):
        return fault("this line takes no colon", "remove it")
    if word[0] == "$" and previous in ("ASSIGN", "_EQUALS", "COMPARE", "ATTRIBUTE"):
        return fault("only a text that is shown can have values in it", "write a plain string")
    if previous == "ELSE" and len(tokens) > 1:
        return fault("'else' needs 'disable' or 'hide'", 'write else disable "why", or else hide')
    return fault(f"{shown(word)} does not belong here", _misplaced_word(word, tokens, clauses) or _usage(tokens))


def _closes_again(string: Token, rest: str) -> bool:
    opening, closing = string[0], string[-1]
    if opening == closing:
        return rest[0].isalnum() and closing in rest and not re.match(r"\w+\s*=|else |if |via ", rest)
    return rest.count(closing) > rest.count(opening)


def _misplaced_word(word: str, tokens: list[Token], clauses: list[str]) -> str:
    """A remedy, or "" if the line's usage says it best."""
    if not tokens:
        return ""
    is_option = tokens[0].type == "_STAR"
    if is_option and word.startswith(("->", "continue")) and not any(token.type == "ARROW" for token in tokens):
        return "if, once and else come after the arrow and its node; an option with no arrow goes on by itself"
    if word in _CLAUSE_WORDS and tokens[0].type != "ELSE":
        return "" if word != "else" or is_option else "else goes on a line of its own, below an if block"
    if word in _USAGE and is_option and word != "->":
        return f"{word} goes on a line of its own, indented under an option that has no target"
    if word in _USAGE and not is_option and (word.isalpha() or word == "->") and tokens[0].type != "_NODE_MARK":
        return f"{word} goes on a line of its own"
    near = None if _is_dialogue(tokens) else guesses.near_keyword(word, clauses)
    return f"did you mean '{near}'?" if near else ""


def what_was_meant(tokens: list[Token], text: str) -> type[Statement]:
    """So that the lines below it still go where they belong. Its tokens may stop short of its first word."""
    if tokens and tokens[0].type == "GRAPH":
        return GraphHeading
    if guesses.odd_speaker(text) and not guesses.is_branch(text):
        return Step
    if opening := _OPENING.match(text):
        return _MEANT[opening[1]]
    if guesses.is_branch(text):
        return Branch
    return Option if guesses.is_bulleted(text) else _MEANT.get(guesses.misspelt_command(text) or "", Step)


def may_define_name(text: str) -> bool:
    """If so, nothing that refers to a missing label or edge is blamed for it."""
    return _DEFINITION.match(text, 0, MAX_LINE_LENGTH) is not None or guesses.misspelt_command(text) == "label"
