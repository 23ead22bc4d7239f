"""Seeded damage to binary and text files."""

import re

_NUMBERS = [0, 1, 2, 0x7F, 0x80, 0xFF, 0x100, 0x7FFF, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]
_SCRAPS = [
    *(bytes([byte]) for byte in b"\"'`\\;:,.#@=-*()[]{}<> \t\r\n\0\xff"),
    *"“ ： \u2028 \ufeff é ٣ ²".encode().split(),
    *b'-1 65536 2147483648 1e999 0x 0.0 null none true "" [] {} \\u0000 \\ud800'.split(),
    b"9" * 5000,
    b"[" * 2000,
]
_WORD = re.compile(rb"[\w.:]+")


def mutations(data, rng, count):
    """Yields `count` copies of `data`, each with one to four changes."""
    kinds = _BINARY if b"\0" in data else _BINARY + _TEXT * 2
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(rng.choice((1, 1, 1, 2, 4))):
            if copy:
                rng.choice(kinds)(copy, rng.randrange(len(copy)), rng)
        yield bytes(copy)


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
