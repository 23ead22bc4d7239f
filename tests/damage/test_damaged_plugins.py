"""Plugins and string tables are damaged inside their records, and packed again with the right sizes."""

import re
import struct
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import plugins as build
from archives import ba2, bsa
from golden import ROOT
from mutate import mutations, outcomes
from packs import PAPYRUS, PLUGIN, codes, put, tree
from random_mods import random_mod, write_mod

import pexgraph
from pexgraph import Options
from pexgraph.frontend.plugin.reader import open_plugins
from pexgraph.middle.plugin.texts import table_kind
from pexgraph.middle.plugin.tree import Group

LANTERN = ROOT / "corpus/lantern"
NUMBERS = [*map(build.u32, (0, 1, 7, 0x14, 0xFFFF, 2**31, 2**32 - 1))]
NUMBERS += (struct.pack("<f", float(number)) for number in ("nan", "inf", "-inf", "-1", "0.5", "3e38", "3e9"))
WORDS = ["", " ", "\n", '"{a}\\', "<Alias=>", "<Global=x>", "%.0f %", "con", "a.b#c`", "é\u2028", "1", "long " * 5000]
# Each type of field that pexgraph looks at, so that those which the samples lack get their turn.
SOURCE = "".join(path.read_text("utf-8") for path in ROOT.glob("middle/plugin/**/*.py"))
FIELDS = sorted(set(re.findall(r'b"(\w{4})"', SOURCE)) - {"XXXX"})
SHOWN = {"FULL", "DESC", "ITXT", "NAM1", "RNAM", "NNAM", "CNAM"}


@dataclass
class Part:
    """A record with its fields, or a group with its members."""

    kind: str
    label: bytes  # a record's form id
    flags: int  # a group's type
    version: int
    inside: list

    def packed(self):
        if self.kind == "GRUP":
            return build.group(self.label, *(member.packed() for member in self.inside), kind=self.flags)
        fields, form = (build.field(*field) for field in self.inside), int.from_bytes(self.label, "little")
        return build.record(self.kind, form, "", *fields, flags=self.flags, version=self.version)


def unpacked(member):
    if isinstance(member, Group):
        return Part("GRUP", member.label, member.type, 0, [*map(unpacked, member.members)])
    fields = [(name.decode(), data) for name, data in member.fields()]
    return Part(member.type.decode(), build.u32(member.raw_id), member.flags, member.version, fields)


def parts_of(path):
    return [unpacked(member) for plugin in open_plugins([path]) for member in (plugin.header, *plugin.members)]


def everything(parts):
    for part in parts:
        yield part
        yield from everything(part.inside if part.kind == "GRUP" else ())


def damage(parts, rng):
    groups = [part for part in everything(parts) if part.kind == "GRUP"]
    records = [part for part in everything(parts) if part.kind != "GRUP" and part.inside]
    record, other = rng.choices(records, [len(each.inside) for each in records], k=2)
    fields, at = record.inside, rng.randrange(len(record.inside))
    name, data = fields[at]
    alike = [value for each in records for own, value in each.inside if own == name]
    match rng.randrange(18):
        case 0 | 1 | 2:
            fields[at] = name, next(mutations(data, rng, 1))
        case 3 | 4 | 5:
            start = rng.randrange(len(data) + 1) if name == "VMAD" else 4 * rng.randrange(len(data) // 4 or 1)
            fields[at] = name, data[:start] + rng.choice([other.label, rng.choice(NUMBERS)]) + data[start + 4 :]
        case 6:
            fields[at] = name, rng.choice(WORDS).encode() + b"\0" if data[:1].isalpha() else rng.choice(alike)
        case 7:
            fields[at] = name, rng.choice(alike)
        case 8:
            fields[at : at + 1] = rng.choice(([], [fields[at]] * 2, [rng.choice(other.inside), fields[at]]))
        case 9:
            record.flags ^= rng.choice((build.DELETED, build.COMPRESSED, 0x4000, 1 << rng.randrange(32)))
        case 10:
            target = rng.choice((record, rng.choice(groups)))
            target.label = other.label
        case 11:
            parts[0].version = rng.choice((build.SKYRIM, build.FALLOUT4, build.STARFIELD))
            record.kind = rng.choice((record.kind, other.kind))
        case 12 | 13 | 14:  # links that may form a circle
            kin = rng.choice([each for each in records if each.kind == record.kind])
            for one, target in ((record, kin), (kin, record)):
                links = [at for at, (_, value) in enumerate(one.inside) if len(value) == 4]
                for at in rng.sample(links, min(len(links), 2)):
                    one.inside[at] = one.inside[at][0], target.label
        case _:
            value = rng.choice((record.label, other.label, other.label, build.u32(rng.randrange(8)), *NUMBERS[:2]))
            fields.insert(at + 1, (rng.choice(FIELDS), value * rng.choice((1, 1, 2, 8))))


@cache
def sample(number):
    """The files of a mod."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        if number > 3:
            write_mod(random_mod(number), folder)
        else:
            plugin, scripts = (LANTERN / "Lantern.esp", LANTERN) if number else (PLUGIN, PAPYRUS / "TollBridge.pas")
            assert pexgraph.compile(scripts, "pex", folder / "Scripts").ok
            put(folder / plugin.name, plugin.read_bytes())
        return tree(folder)


def checked_codes(result, output):
    """Whatever is written must be a story with no error."""
    assert result.written or result.errors
    if result.written:
        assert [*map(str, pexgraph.check(output).errors)] == []
    return codes(result)


def trial(rng, folder):
    files = [put(folder / "mod" / name, data) for name, data in sample(rng.randrange(20)).items()]
    parts = parts_of(plugin := next(file for file in files if file.suffix == ".esp"))
    for _ in range(rng.choice((1, 4, 16, 32))):
        damage(parts, rng)
    data = b"".join(part.packed() for part in parts)
    put(plugin, next(mutations(data, rng, 1)) if rng.random() < 0.1 else data)
    if rng.random() < 0.2:
        result = pexgraph.compile(plugin.parent / "Scripts", "story", folder / "out", Options(plugins=[plugin]))
    else:
        result = pexgraph.adapt(plugin.parent, folder / "out")
    return "PLUGIN_DAMAGED" in checked_codes(result, folder / "out")


def localised(parts):
    """Moves the texts to the tables that this returns."""
    tables = {"STRINGS": {}, "DLSTRINGS": {}, "ILSTRINGS": {}}
    parts[0].flags |= build.LOCALISED
    for record in (part for part in everything(parts[1:]) if part.kind != "GRUP"):
        for at, (name, data) in enumerate(record.inside):
            if name in SHOWN and data[:1].isalpha() and data.find(0) == len(data) - 1:
                table = tables[table_kind(record.kind.encode(), name.encode())[1:].upper()]
                table[len(table) + 1] = data[:-1].decode("cp1252")
                record.inside[at] = name, build.u32(len(table))
    return tables


def tables_trial(rng, folder):
    tables = localised(parts := parts_of(LANTERN / "Lantern.esp"))
    for texts in tables.values():
        texts |= {number: rng.choice(WORDS) for number in texts if rng.random() < 0.05}
    files = build.string_tables("Mod", "English", **tables)
    name = rng.choice([*files])
    cut = rng.choice((8 + 8 * len(tables[name.rpartition(".")[2]]), len(files[name])))  # often only the directory
    files[name] = next(mutations(files[name][:cut], rng, 1)) + files[name][cut:]
    archive = rng.choice((None, None, bsa, ba2))
    for path, data in ({f"Mod.{archive.__name__}": archive(files)} if archive else files).items():
        put(folder / "mod" / path, data)
    put(folder / "mod/Mod.esp", b"".join(part.packed() for part in parts))
    return "STRINGS_DAMAGED" in checked_codes(pexgraph.adapt(folder / "mod", folder / "out"), folder / "out")


def test_damaged_plugins(tmp_path):
    assert outcomes(trial, 8, tmp_path) == {True, False}


def test_damaged_string_tables(tmp_path):
    assert outcomes(tables_trial, 8, tmp_path) == {True, False}
