"""The kinds of file that a page can show or play."""

import os
from pathlib import Path

# What current browsers can show or play.
MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
    ".gif": "image/gif",
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".wav": "audio/wav",
    ".flac": "audio/flac",
}


def is_asset(path: str) -> bool:
    return path.lower().endswith((*MEDIA_TYPES, ".json"))


def suffixes_of(kind: str) -> tuple[str, ...]:
    return tuple(suffix for suffix, media_type in MEDIA_TYPES.items() if media_type.startswith(kind))


def is_playable(path: str | Path, kind: str) -> bool:
    return os.path.splitext(path)[1].lower() in suffixes_of(kind)
