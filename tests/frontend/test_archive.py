import pickle
import random
import struct
from contextlib import suppress

import pytest
from archives import ba2, bsa
from mutate import mutations

from pexgraph.frontend.archive import list_scripts
from pexgraph.middle.diagnostics import PexgraphError
from pexgraph.middle.limits import MAX_PEX_BYTES

SCRIPTS = {"scripts/a.pex": b"first " * 20, "scripts/Mod/Ünï.PEX": b"second", "scripts/empty.pex": b""}
FILES = {"meshes/rock.nif": b"not a script", **SCRIPTS, "scripts/a.psc": b"source"}
ARCHIVES = {
    **{
        f"bsa {version} {packed} {embed}": bsa(FILES, version, packed, embed, flipped=["scripts/Mod/Ünï.PEX"])
        for version in (104, 105)
        for packed in (False, True)
        for embed in (False, True)
    },
    **{
        f"ba2 {version} {packing}": ba2(FILES, version, packing)
        for version in (1, 2, 3, 7, 8)
        for packing in ("zlib", "")
    },
    "ba2 lz4": ba2(FILES, 3, "lz4"),
}


@pytest.fixture
def listed(tmp_path):
    def listed(data):
        (tmp_path / "mod.bsa").write_bytes(data)
        return list_scripts(tmp_path / "mod.bsa")

    return listed


def patched(data, at, form, *values):
    new = struct.pack(form, *values)
    return data[:at] + new + data[at + len(new) :]


@pytest.mark.parametrize("name", ARCHIVES)
def test_scripts_are_listed_and_read(listed, name):
    entries = pickle.loads(pickle.dumps(listed(ARCHIVES[name])))
    assert {entry.name: (entry.size, entry.read()) for entry in entries} == {
        path: (len(data), data) for path, data in SCRIPTS.items()
    }


def test_textures_hold_no_scripts(listed):
    assert listed(ba2(FILES, kind=b"DX10")) == []


def test_a_ba2_without_names_is_read_by_extension(listed):
    assert [entry.read() for entry in listed(patched(ba2(FILES), 16, "<Q", 0))] == list(SCRIPTS.values())


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "ARCHIVE_UNKNOWN"),
        (b"PK\3\4" + bytes(40), "ARCHIVE_UNKNOWN"),
        (bsa(FILES, 103), "ARCHIVE_UNKNOWN"),
        (patched(bsa(FILES), 12, "<I", 4), "ARCHIVE_UNKNOWN"),
        (ba2(FILES, kind=b"WHAT"), "ARCHIVE_UNKNOWN"),
        (bsa(FILES)[:130], "ARCHIVE_DAMAGED"),
        (patched(bsa(FILES), 20, "<I", 4), "ARCHIVE_DAMAGED"),
        (ba2(FILES)[:-1], "ARCHIVE_DAMAGED"),
        (patched(ba2(FILES), 16, "<Q", 2**64 - 1), "ARCHIVE_DAMAGED"),
        (patched(ba2(FILES), 12, "<I", 2**32 - 1), "ARCHIVE_LIMIT"),
        (patched(bsa(FILES), 16, "<I", 2**32 - 1), "ARCHIVE_LIMIT"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_index_is_refused(listed, data, code):
    with pytest.raises(PexgraphError, match=code):
        listed(data)


@pytest.mark.parametrize(("version", "packing"), [(1, "zlib"), (3, "lz4")])
@pytest.mark.parametrize(("size", "code"), [(5, "DAMAGED"), (500, "DAMAGED"), (MAX_PEX_BYTES + 1, "LIMIT")])
def test_an_entry_of_the_wrong_size_fails_alone(listed, version, packing, size, code):
    first, second, _ = listed(patched(ba2(SCRIPTS, version, packing), (24 if version == 1 else 36) + 28, "<I", size))
    with pytest.raises(PexgraphError, match=f"ARCHIVE_{code}: scripts/a.pex"):
        first.read()
    assert second.read() == b"second"


def test_the_total_size_is_limited(listed):
    data = ba2({f"{number}.pex": b"x" for number in range(40)})
    for number in range(40):
        data = patched(data, 24 + 36 * number + 28, "<I", MAX_PEX_BYTES)
    with pytest.raises(PexgraphError, match="ARCHIVE_LIMIT: the scripts come to more"):
        listed(data)


def test_a_missing_archive_is_refused(tmp_path):
    with pytest.raises(PexgraphError, match="cannot read"):
        list_scripts(tmp_path / "gone.ba2")


def test_damage_gives_scripts_or_a_diagnostic(listed):
    rng = random.Random(1)
    for original in ARCHIVES.values():
        for data in mutations(original, rng, 40):
            with suppress(PexgraphError):
                assert all(len(entry.read()) == entry.size for entry in listed(data))
