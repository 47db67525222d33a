"""The records of a .jsonl or .json file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import DrawingError, MsdaError
from .files import check_file_size

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
MAX_JSON_BYTES = 256 << 20  # of a .json file or one .jsonl line, which are parsed whole
MAX_RECORD_BYTES = 8 << 20  # the largest drawing that a model takes needs under 1 MB
RECORD_KEYS = ('"vertices"', '"status"')  # each drawing has the first, and each recovery the second


def json_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Each record of a .jsonl or .json file with its place, or a `DrawingError` where it is no JSON."""
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        if path.suffix.lower() == ".json":
            check_file_size(path, MAX_JSON_BYTES)
            if isinstance(content := _parsed(file.read()), DrawingError):
                raise content
            for number, record in enumerate(content if isinstance(content, list) else [content], 1):
                yield f"item {number}", record
        else:
            for number, line in enumerate(iter(lambda: file.readline(MAX_JSON_BYTES + 1), ""), 1):
                if not line.isspace():
                    content = _parsed(line.rstrip("\n"))
                    records = content if content and isinstance(content, list) else [content]
                    for item, record in enumerate(records, 1):
                        yield f"line {number}" + f", item {item}" * (len(records) > 1), record


def _parsed(text: str) -> Any:
    if len(text) > MAX_JSON_BYTES:
        raise MsdaError(f"it has a record over the limit of {MAX_JSON_BYTES >> 20} MB")
    if _has_long_record(text):
        return DrawingError(f"it is over the limit of {MAX_RECORD_BYTES >> 20} MB for one drawing")
    try:
        text.encode()
        return json.loads(text)
    except UnicodeEncodeError:
        return DrawingError("it is not UTF-8 text: save it as UTF-8")
    except json.JSONDecodeError as error:
        line = f" of line {error.lineno}" if "\n" in text else ""
        return DrawingError(f"not valid JSON ({error.msg}, column {error.colno}{line})")
    except (RecursionError, ValueError):
        return DrawingError("its JSON is nested too deeply, or has too long a number")


def _has_long_record(text: str) -> bool:
    """Judged by the gaps between records' keys, since parsing takes many times the memory of the text."""
    start = 0
    while start >= 0 and len(text) - start > MAX_RECORD_BYTES:
        start = max(text.rfind(key, start + 1, start + MAX_RECORD_BYTES) for key in RECORD_KEYS)
    return start < 0
