"""What a line that is no statement was meant to be, going by all of it and not by the word that was refused."""

import re

from ....grammar.story_terms import quote
from ....middle.diagnostics import nearest_spelling

_NAME = r"\S*[\w`]"
_ASSET = r"\S+[/.]\w+|none"
_STRING = r'(?:"(?:[^"\\]|\\.)*+"|“.*”|「.*」)'
_TAIL = r"(?:\s+\w+\s*=.*)?(?:\s+(?:#|//).*)?"  # any name=value, and a comment

# What follows each command. A word is taken for a misspelt command only if the rest of its line suits that.
_ARGUMENTS = {
    "bg": _ASSET,
    "bgm": r"play \S+|stop",
    "call": _NAME,
    "camera": "shake|zoom|pan|reset",
    "cast": r"(?:show|hide|change|move) \S+(?: \S+)?",
    "choice": f"{_STRING}?",
    "end": "",
    "else": "",
    "return": "",
    **dict.fromkeys(("if", "elif"), r"(?:not )?\S+(?: (?:[=!]=|[<>]=?|and|or|is) .*)?"),
    **dict.fromkeys(("var", "const"), r"\w+\s*=.*"),
    **dict.fromkeys(("cycle", "sequence", "shuffle"), rf"{_STRING}\s*\|.*"),
    "from": r"\S+\s*->.*",
    "jump": rf"{_NAME}(?: if .*)?",
    "optional": r"\w+:\w.*",
    "se": _ASSET,
    "set": r"\S+?\s*[-+]?=.*",
    "wait": r"\d+",
    **dict.fromkeys(("effect", "graph", "label", "toggle", "transition", "unset"), _NAME),
}
# How other story languages say it, what is wrong with that here, and the remedy.
_HABITS = (
    (r"(?:else\s*if|elsif)\b.*", "a further condition is written with elif", "write elif"),
    (r"end\s*if|fi|[{}]", "a block has no closing line", "remove this: a block ends where its indent does"),
    (r"~\s*\w.*", "a line of logic does not start with ~", "write it like: set coins = coins - 1"),
    (r"\*\s*\*.*", "an option has one star", "to nest options, write choice in the body of the outer one"),
    (r"\*\s*->.*", "an option needs a text", 'write * "Leave" -> node; to leave unasked, put the edge under an if'),
    (r"\*\s*(?:cycle|sequence|shuffle)\b.*", "an option's text cannot vary so", "write an option for each, with if"),
    (
        rf"\+\s*{_STRING}(?!.*(?:->|continue)).*",
        "an option starts with a star",
        "write *; it stays unless it says once",
    ),
    (rf"-\s*(?:\(.*\)|{_STRING})?", "options meet again without a mark", "remove the -, and line this up with choice"),
    (r"set .*?\w\s*[*/%]=.*", "only += and -= are short forms", "write it like: set coins = coins * 2"),
    (
        r"(?i)(?:set|if) .*\brandom\s*\(.*",
        "there are no random numbers",
        "draw among edges with weight, or use shuffle",
    ),
    (r"->\s*\S+\s*->|->->", "there are no tunnels", "write call graph, and return where it is done"),
)
_LONGEST = 500  # characters of a line that is guessed at


def near_keyword(word: str, keywords: list[str]) -> str | None:
    """Keywords are so short that only one that starts alike, or has the same letters, is a likely slip."""
    word = word.lower()
    return nearest_spelling(word, (known for known in keywords if known[0] == word[0] or sorted(known) == sorted(word)))


def _match(pattern: str, line: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, line.strip()) if len(line) <= _LONGEST else None


def misspelt_command(line: str) -> str | None:
    words = _match(r"([A-Za-z]++)(?:\s+|$)(.*)", line)
    if not words or words[1] in _ARGUMENTS:
        return None
    return near_keyword(words[1], [name for name, rest in _ARGUMENTS.items() if _match(f"(?:{rest}){_TAIL}", words[2])])


def odd_speaker(line: str) -> str | None:
    """One that must be quoted, in a line of dialogue that is otherwise sound."""
    said = _match(rf'(?!["“「@\[]|[a-z0-9_.-]+:[a-z]|(?:\*|->|==+)\s)(.+?)\s*[:：]\s*{_STRING}{_TAIL}', line)
    if not said or said[1].partition(" ")[0] in _ARGUMENTS:
        return None
    return said[1] if re.search(r'^[-*]|["“「`=#@\[{]|//|:\w', said[1]) and not re.search(r":\s|：", said[1]) else None


def is_prose(line: str) -> bool:
    """Whether it has none of the language's signs, and does not start as a statement unless it ends as a sentence."""
    if re.search(r'["“「=:：{\[]|->|^\s*[*@]', line):
        return False
    words = line.split()
    return words[0] not in _ARGUMENTS or (len(words) > 2 and words[-1][-1] in ".!?…")


def in_quotes(words: str) -> str:
    words = words.strip()
    return quote(words if len(words) <= 60 else f"{words[:57]}...")


def is_bulleted(line: str) -> bool:
    """Whether it is an option but for its star."""
    return _match(rf"(?:[-+•]|\d+[.)])\s*{_STRING}\s*(?:->|continue|via ).*", line) is not None


def has_target(option: str) -> bool:
    return re.search(r"->|=>|→|\b(?:continue|via)\b", re.sub(r'"(?:[^"\\]|\\.)*+"', "", option[:_LONGEST])) is not None


def is_branch(line: str) -> bool:
    return _match(r"(?:elseif|elsif|(?:el)?if)\b.*", line) is not None


def other_language(line: str) -> tuple[str, str] | None:
    """The cause and the remedy."""
    return next(((cause, remedy) for pattern, cause, remedy in _HABITS if _match(pattern, line)), None)


def other_statement(line: str) -> str | None:
    """How to write it, for a line in the manner of another language."""
    if leaving := _match(rf"(?i:goto|go to) ({_NAME})", line):
        return f"to go on at another node, write -> {leaving[1]}"
    if _match(r"\w[^\s:]*?\s*[-+]?=[^=].*", line):
        return f"to change a flag, write set {line.strip()[:60]}"
    if said := _match(rf"(\w[\w .'’]*?)\s*[-–—,;]?\s*{_STRING}{_TAIL}", line):
        return f'a speaker has a colon: {said[1][:40]}: "text"'
    return None
