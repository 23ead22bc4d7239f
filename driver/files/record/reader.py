"""Reads a record, which may have been damaged, or merged by version control."""

from typing import Annotated, Literal

import orjson
from pydantic import AfterValidator, BaseModel, ValidationError

from ...middle.diagnostics import Place, refusal
from ...middle.saved_text import plain
from .model import DIGEST, FORMAT_VERSION, Entry, Owner, Record, Version, is_target


def _target(target: str) -> str:
    if not is_target(target):
        raise ValueError("this is not a path within the folder")
    return target


def _version(pair: tuple[str, str]) -> Version:
    if not all(map(DIGEST.fullmatch, pair)):
        raise ValueError("this is not a digest")
    return Version(*pair)


_Target = Annotated[str, AfterValidator(_target)]
_Version = Annotated[Version, AfterValidator(_version)]


class _Group(BaseModel):
    kind: str
    namespace: str
    name: str
    source: str
    files: dict[_Target, tuple[_Version | None, _Version | None, str | None]]


class _File(BaseModel):
    format: Literal[1]
    owners: list[_Group]
    unknown: set[_Target]


def read_record(data: bytes, file: str) -> Record:
    """Raises ValueError for one that is damaged, and PexgraphError for a later release's."""
    match document := orjson.loads(plain(data)):
        case {"format": int(version)} if version > FORMAT_VERSION:
            message = f"this record has format {version}, and this pexgraph reads up to {FORMAT_VERSION}"
            raise refusal("PACK_RECORD_TOO_NEW", message, Place(file), "update pexgraph")
    try:
        read = _File.model_validate(document)
    except ValidationError:
        raise ValueError("a field is missing or malformed") from None
    record = Record(unknown=read.unknown)
    for group in read.owners:
        owner = Owner(group.kind, group.namespace, group.name, group.source)
        record.entries |= {target: Entry(owner, *row) for target, row in group.files.items()}
    return record
