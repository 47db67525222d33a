"""Settings as dataclass fields that carry their own help and limits, for presets, options and panels."""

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
Range = tuple[float, float]  # in a preset, [low, high] or one number for both
KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def setting(default: T, help: str, low: float = -1e6, high: float = 1e6, choices: tuple[str, ...] = ()) -> T:
    return dataclasses.field(
        default=default, metadata={"help": help, "low": low, "high": high, "choices": choices}
    )


@dataclass(frozen=True)
class Parameter:
    """One setting, as a user interface would list it."""

    name: str
    kind: Any
    default: Any
    help: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()

    def checked(self, value: Any, place: str, kind: Any = None) -> Any:
        """`value` from a preset or an option, as this setting's type."""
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
        if kind not in KINDS:
            return kind.from_table(value, place) if hasattr(kind, "from_table") else parse(kind, value, place)
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise MsdaError(f"{place} must be {KINDS[kind]}, not {value!r}")
        if kind in (int, float) and not self.low <= value <= self.high:
            raise MsdaError(f"{place} must be from {self.low:,.10g} to {self.high:,.10g}, not {value!r}")
        return known(value, self.choices, place) if self.choices else kind(value)


def ordered_range(ends: list[T], place: str) -> tuple[T, T]:
    if sorted(ends) != ends:  # type: ignore[type-var]
        raise MsdaError(f"{place} must give its low end first, not {ends!r}")
    return ends[0], ends[1]


def parameters(settings_class: Any) -> Mapping[str, Parameter]:
    """The settings of an operation's class, or of one of a preset's sections."""
    return _parameters(settings_class)


@cache
def _parameters(settings_class: Any) -> Mapping[str, Parameter]:
    hints, found = get_type_hints(settings_class), {}
    for field in dataclasses.fields(settings_class):
        kind = hints[field.name]
        if isinstance(kind, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        found[field.name] = Parameter(field.name, kind, default, **field.metadata)
    return found


def known(name: str, names: Iterable[str], place: str) -> str:
    """The one of `names` that `name` spells in any letter case. A misspelt one gets a suggestion."""
    spellings = {option.lower(): option for option in names}
    wanted = name.strip().lower()
    if wanted in spellings:
        return spellings[wanted]
    close = difflib.get_close_matches(wanted, spellings, 1)
    advice = f"Did you mean {spellings[close[0]]!r}?" if close else f"Use {', '.join(spellings.values())}."
    raise MsdaError(f"{place}: {name!r} is unknown. {advice}")


def keyed(table: Any, names: Iterable[str], place: str) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise MsdaError(f"{place} must be a table of settings, not {table!r}")
    result = {known(key, names, place): value for key, value in table.items()}
    if len(result) < len(table):
        raise MsdaError(f"{place} gives one setting twice, in different letter case")
    return result


def parse(settings_class: type[T], table: Any, place: str) -> T:
    """A settings dataclass from a TOML table. `place` names the table in messages."""
    expected = parameters(settings_class)
    values = keyed(table, expected, place)
    for name, parameter in expected.items():
        if parameter.default is dataclasses.MISSING and name not in values:
            raise MsdaError(f"{place} needs {name!r}")
    return settings_class(**{key: expected[key].checked(v, f"{place}.{key}") for key, v in values.items()})


def as_table(value: Any, defaults: bool = True) -> Any:
    """The inverse of `parse`. Without `defaults`, settings that stand at theirs are left out."""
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
