"""Settings as dataclass fields that carry their own help and limits, for presets, experiments and panels."""

import dataclasses
import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from msda_core.errors import MsdaError

T = TypeVar("T")
MAX_RANDOM_SEED = 1 << 62
Range = tuple[float, float]  # in a preset, [low, high] or one number for both
KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def setting(default: T, help: str, low: float = -1e6, high: float = 1e6, choices: tuple[str, ...] = ()) -> T:
    return dataclasses.field(
        default=default, metadata={"help": help, "low": low, "high": high, "choices": choices}
    )


@dataclass(frozen=True)
class Setting:
    """One setting, as a user interface would list it."""

    name: str
    kind: Any
    default: Any
    help: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()

    def checked(self, value: Any, place: str, kind: Any = None) -> Any:
        """`value` from a file or an option, as this setting's type."""
        kind = kind or self.kind
        if kind == Range:
            ends = value if isinstance(value, list | tuple) else [value, value]
            if len(ends) != 2:
                raise MsdaError(f"{place} must be a number or a range [low, high], not {value!r}")
            return ordered_range([self.checked(end, place, float) for end in ends], place)
        if get_origin(kind) is tuple:
            kinds = get_args(kind)
            if not isinstance(value, list | tuple) or (... not in kinds and len(value) != len(kinds)):
                size = "" if ... in kinds else f" of {len(kinds)} numbers"
                raise MsdaError(f"{place} must be a list{size}, not {value!r}")
            return tuple(self.checked(item, f"{place}[{i}]", kinds[0]) for i, item in enumerate(value, 1))
        if get_origin(kind) is Mapping:  # named texts: those that are not given keep their defaults
            given = by_known_names(value, self.default, place)
            return self.default | {key: self.checked(v, f"{place}.{key}", str) for key, v in given.items()}
        if kind not in KINDS:
            return (
                kind.from_table(value, place)
                if hasattr(kind, "from_table")
                else parse_settings(kind, value, place)
            )
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise MsdaError(f"{place} must be {KINDS[kind]}, not {value!r}")
        if kind in (int, float):
            check_within(value, self.low, self.high, place)
        return known_name(value, self.choices, place) if self.choices else kind(value)


def ordered_range(ends: list[T], place: str) -> tuple[T, T]:
    if sorted(ends) != ends:  # type: ignore[type-var]
        raise MsdaError(f"{place} must give its low end first, not {ends!r}")
    return ends[0], ends[1]


def settings_of(settings_class: Any) -> Mapping[str, Setting]:
    """By name, from the fields of a settings dataclass."""
    return _settings_of(settings_class)


@cache
def _settings_of(settings_class: Any) -> Mapping[str, Setting]:
    hints, found = get_type_hints(settings_class), {}
    for field in dataclasses.fields(settings_class):
        kind = hints[field.name]
        if isinstance(kind, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        found[field.name] = Setting(field.name, kind, default, **field.metadata)
    return found


def known_name(name: str, names: Iterable[str], place: str) -> str:
    """The one of `names` that `name` spells in any letter case. A misspelt one gets a suggestion."""
    spellings = {option.lower(): option for option in names}
    wanted = name.strip().lower()
    if wanted in spellings:
        return spellings[wanted]
    close = difflib.get_close_matches(wanted, spellings, 1)
    advice = f"did you mean {spellings[close[0]]!r}?" if close else f"use {', '.join(spellings.values())}"
    raise MsdaError(f"{place}: {name!r} is unknown: {advice}")


def by_known_names(table: Any, names: Iterable[str], place: str) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise MsdaError(f"{place} must be a table of settings, not {table!r}")
    result = {known_name(key, names, place): value for key, value in table.items()}
    if len(result) < len(table):
        raise MsdaError(f"{place} gives one setting twice, in different letter case")
    return result


def parse_settings(settings_class: type[T], table: Any, place: str) -> T:
    """A settings dataclass from a TOML table. `place` names the table in messages."""
    expected = settings_of(settings_class)
    values = by_known_names(table, expected, place)
    for name, expected_setting in expected.items():
        if expected_setting.default is dataclasses.MISSING and name not in values:
            raise MsdaError(f"{place} needs {name!r}")
    return settings_class(**{key: expected[key].checked(v, f"{place}.{key}") for key, v in values.items()})


def as_table(value: Any, defaults: bool = True) -> Any:
    """The inverse of `parse_settings`. Without `defaults`, settings that stand at theirs are left out."""
    if hasattr(value, "to_table"):
        return value.to_table()
    if dataclasses.is_dataclass(value):
        settings = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
        return {
            field.name: as_table(item, defaults)
            for field, item in settings
            if item is not None and (defaults or item != field.default)
        }
    return [as_table(item, defaults) for item in value] if isinstance(value, tuple) else value


def with_changes(settings: T, changes: Mapping[str, Any], place: str) -> T:
    """With these keys (`count`, `views.random`, ...) set and checked. None restores a key's default."""
    table = as_table(settings)
    for path, value in changes.items():
        section, _, key = path.rpartition(".")
        owner = table[section] if section else table
        owner.pop(key, None)
        if value is not None:
            owner[key] = value
    return parse_settings(type(settings), table, place)


def check_within(value: float, low: float, high: float, place: str) -> None:
    if not low <= value <= high:
        raise MsdaError(f"{place} must be from {low:,.10g} to {high:,.10g}, not {value!r}")


def check_seed(seed: int) -> None:
    check_within(seed, 0, MAX_RANDOM_SEED, "the seed")
