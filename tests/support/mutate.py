"""Seeded damage to binary and text files. PEXGRAPH_DAMAGE multiplies the number of trials in tests/damage."""

import copy
import json
import os
import re
import shutil
from random import Random

_NUMBERS = [0, 1, 2, 0x7F, 0x80, 0xFF, 0x100, 0x7FFF, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]
_SCRAPS = [
    *(bytes([byte]) for byte in b"\"'`\\;:,.#@=-*()[]{}<> \t\r\n\0\xff"),
    *"“ ： \u2028 \ufeff é ٣ ²".encode().split(),
    *b'-1 65536 2147483648 1e999 0x 0.0 null none true "" [] {} \\u0000 \\ud800'.split(),
    b"9" * 5000,
    b"[" * 2000,
]
_ODD = [None, True, 0, 1, -1, 3, 255, 65536, 2**31, 2**70, 0.5, 1e300, "", "x", "a:b", "a#b", [], {}, [[]], {"a": None}]
_WORD = re.compile(rb"[\w.:]+")

# The kinds of word that a slip keeps to, each with some that are rare or at the edge of what is allowed.
_ODD_WORDS = {
    r'"(?:[^"\\\n]|\\.)*"': r'""|" "|"\n"|"\\"|"\""|"{"|"{{}}"|"{0}"|"<b>"|"%s"|"#"|"//"|";"|"a:b"|"\u0000"|"\ud800"|'
    + f'"\u2028"|"😀é"|"\t"|“a “b” c”|「a」|"{"long " * 4000}"',
    r"(?<![\w.])-?\d[\d.]*": "0|-0|-1|007|+1|1.|.5|0.1|-0.0|1e3|1e39|1e-50|1e999|0x10|1_0|٣|255|256|65535|65536|"
    "2147483647|2147483648|-2147483648|4294967296|9007199254740993|99999999999999999999999",
    r"[\w:.#]+": "if|end|none|true|null|self|init|main|con|é|İ|ß|`a`|`if`|``|a.b|a:b|a#b|a#|#a|a/b|_|-|x[]",
    r"[-+*/%<>=!]+": "+|-|*|/|%|<|<=|==|!=|=|+=|-=|->",
}


def outcomes(trial, number, folder):
    """What `trial(rng, empty folder)` returns for that many seeds. A failure names its seed, and leaves its files."""
    found = set()
    for seed in range(number * int(os.environ.get("PEXGRAPH_DAMAGE", "1"))):
        (own := folder / str(seed)).mkdir()
        try:
            found.add(trial(Random(seed), own))
        except Exception as error:
            error.add_note(f"seed {seed}, in {own}")
            raise
        shutil.rmtree(own)
    return found


def damaged_text(data, rng):
    """Most changes keep to the grammar, so that they get past the parser."""
    if rng.random() < 0.25:
        return next(mutations(data, rng, 1))
    text = data.decode(errors="surrogateescape")
    for _ in range(rng.choice((1, 1, 2, 3))):
        text = rng.choice((_swap_word, _swap_word, _swap_word, _change_line))(text, rng)
    return text.encode(errors="surrogateescape")


def _swap_word(text, rng):
    pattern = rng.choice(list(_ODD_WORDS))
    if not (words := list(re.finditer(pattern, text))):
        return text
    word, other = rng.choice(words), rng.choice((rng.choice(words)[0], rng.choice(_ODD_WORDS[pattern].split("|"))))
    if rng.random() < 0.15:
        return re.sub(pattern, lambda found: other if found[0] == word[0] else found[0], text)
    return text[: word.start()] + other + text[word.end() :]


def _change_line(text, rng):
    lines = text.split("\n")
    at, other = rng.randrange(len(lines)), rng.choice(lines)
    line, indent = lines[at], lines[at].removesuffix(lines[at].lstrip())
    ending = " ".join(other.split()[rng.randrange(1, 4) :])
    respaced = re.sub(" ", lambda _: rng.choice(("", " ", " ", " ", "  ", "\t", "\u00a0")), line)
    indented = rng.choice(("", " ", "\t", indent + "  ", indent[2:])) + line.lstrip()
    commented = line + rng.choice((" # a", "// b ", " ; c"))
    changes = [[], [line, indent + other.lstrip()], [f"{line} {ending}"], [respaced], [indented], [commented]]
    lines[at : at + 1] = rng.choice(changes)
    return "\n".join(lines)


def _spots(data):
    """Each (container, key) in JSON data."""
    waiting = [data]
    for container in waiting:
        for key in container if isinstance(container, dict) else range(len(container)):
            yield container, key
            if isinstance(container[key], dict | list):
                waiting.append(container[key])


def restructured(data, rng):
    """Valid JSON with a value or two removed, repeated, renamed or replaced."""
    document = json.loads(data)
    for _ in range(rng.choice((1, 1, 2))):
        if not (everywhere := list(_spots(document))):
            break
        (container, key), (other, other_key) = rng.choice(everywhere), rng.choice(everywhere)
        alike = [c[k] for c, k in everywhere if k == key and type(c[k]) is type(container[key])]
        change = rng.choice(("remove", "odd", "borrow", "alike", "alike", "repeat"))
        if change == "remove":
            del container[key]
        elif change == "repeat" and isinstance(container, list):
            container.insert(key, copy.deepcopy(container[key]))
        elif change == "repeat":
            container[str(other_key)] = copy.deepcopy(container[key])
        else:
            values = {"odd": _ODD, "borrow": [other[other_key]], "alike": alike}[change]
            container[key] = copy.deepcopy(rng.choice(values))
    return json.dumps(document).encode()


def mutations(data, rng, count):
    """Yields `count` copies of `data`, each with one to four changes."""
    kinds = _BINARY if b"\0" in data else _BINARY + _TEXT * 2
    for _ in range(count):
        changed = bytearray(data)
        for _ in range(rng.choice((1, 1, 1, 2, 4))):
            if changed:
                rng.choice(kinds)(changed, rng.randrange(len(changed)), rng)
        yield bytes(changed)


def _flip_bit(data, at, rng):
    data[at] ^= 1 << rng.randrange(8)


def _nudge(data, at, rng):
    data[at] = (data[at] + rng.choice((-4, -2, -1, 1, 2, 4))) % 256


def _set_number(data, at, rng):
    size = rng.choice((1, 2, 4))
    data[at : at + size] = (rng.choice(_NUMBERS) % 256**size).to_bytes(size, rng.choice(("big", "little")))


def _delete(data, at, rng):
    del data[at : at + rng.choice((1, 1, 2, 4, 16, len(data)))]


def _copy_run(data, at, rng):
    start = rng.randrange(len(data))
    run = data[start : start + rng.choice((2, 4, 8, 64))]
    data[at : at + rng.choice((0, len(run)))] = run


def _insert_scrap(data, at, rng):
    data[at:at] = rng.choice(_SCRAPS)


def _replace_word(data, at, rng):
    text = bytes(data)
    word, other = _WORD.search(text, at), _WORD.search(text, rng.randrange(len(text)))
    if word and other:
        data[word.start() : word.end()] = rng.choice((other[0], rng.choice(_SCRAPS), b""))


def _shift_line(data, at, rng):
    """Deletes, repeats or moves a line."""
    lines = data.splitlines(keepends=True)
    index = min(data.count(b"\n", 0, at), len(lines) - 1)
    line = lines.pop(index)
    for position in rng.choice(([], [index, index], [rng.randint(0, len(lines))])):
        lines.insert(position, line)
    data[:] = b"".join(lines)


_BINARY = [_flip_bit, _nudge, _set_number, _set_number, _delete, _copy_run]
_TEXT = [_insert_scrap, _replace_word, _shift_line]
