"""What the .pas reader and printer must agree on.

What the common dialect cannot say goes in *notes*: comments that start with `;pexgraph`. They always trail a
statement, because Caprica's assembler refuses a line that holds only a comment.
"""

import re
import zlib

from .opcodes import OPCODES
from .script import PropertyGroup, ScriptObject, StructOrder
from .values import FALSE, NONE, TRUE

NOTE = ";pexgraph "
INDENT = "  "
MNEMONICS = {name.lower(): op for op in OPCODES for name in (op.name.replace("-", "_"), op.champollion, op.mnemonic)}
KEYWORDS = {"none": NONE, "true": TRUE, "false": FALSE}
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "`": "`"}
ESCAPE = re.compile(r"\\(u\{[0-9A-Fa-f]{1,6}\}|.)")
PLAIN_NAME = re.compile(r"[A-Za-z_:][A-Za-z0-9_:#\[\]]*")


def stand_in(word: str) -> str:
    """The nearest thing to one of our words that other assemblers read; "" if it is left out."""
    if word[0] == '"':
        return ESCAPE.sub(lambda escape: {"r": "", "u": "?"}.get(escape[1][0], escape[0]), word)
    if word[0] == "`":
        return "_" + re.sub(r"[^A-Za-z0-9_:#\[\]]", "_", word[1:-1])
    if word[-1] == ")":
        return {"float": "0.0", "bool": "True"}.get(word.partition("(")[0], "")
    return word


def implied_orders(objects: list[ScriptObject]) -> list[StructOrder]:
    """The dialect has no struct orders, so members are taken to be in the order that the editor shows."""
    return [
        StructOrder(item.name, struct.name, [member.name for member in struct.members])
        for item in objects
        for struct in item.structs
    ]


def fingerprint(table: list[StructOrder] | list[PropertyGroup]) -> int:
    """A note that replaces a table holds the fingerprint of what the text says, and so lapses when that is edited."""
    return zlib.crc32(ascii(table).encode())
