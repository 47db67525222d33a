"""A factor, such as block or rotation, and summaries within each of its levels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..array_types import Floats, Indices

# A hyphen is a minus only where a number can start, as in -30, "tilt -30" and Y-30, but not in sub-01.
_NUMBER = re.compile(r"((?:(?:(?<![^\s=_(])|(?<=^[XYZxyz]))[-−+])?[0-9]+(?:[.,][0-9]+)?)")


def natural_order(names: Iterable[str]) -> list[str]:
    """The distinct names, with the numbers in them ordered by value: -30, 2, 7.25, 7.5, 10."""

    def key(name: str) -> tuple[list[str | float], str]:
        parts = enumerate(_NUMBER.split(name))  # text and numbers in turn
        return [float(p.replace("−", "-").replace(",", ".")) if n % 2 else p for n, p in parts], name

    return sorted(set(names), key=key)


@dataclass(frozen=True, eq=False)
class Factor:
    """Item i is at `levels[codes[i]]`. Summaries leave NaN out, and are NaN where too little is left."""

    levels: list[str]
    codes: Indices

    @classmethod
    def of(cls, labels: Iterable[str]) -> "Factor":
        labels = list(labels)
        code = {level: number for number, level in enumerate(natural_order(labels))}
        return cls(list(code), np.array([code[label] for label in labels], dtype=np.int64))

    def sum(self, values: ArrayLike) -> Floats:
        known = np.nan_to_num(np.asarray(values, dtype=np.float64))
        return np.bincount(self.codes, known, len(self.levels)).astype(np.float64)

    def count(self, values: ArrayLike) -> Floats:
        return self.sum(~np.isnan(np.asarray(values, dtype=np.float64)))

    def mean(self, values: ArrayLike) -> Floats:
        return ratio(self.sum(values), self.count(values))

    def deviation(self, values: Floats) -> Floats:
        squares = (values - self.mean(values)[self.codes]) ** 2
        return np.sqrt(ratio(self.sum(squares), self.count(values) - 1))


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """NaN where `bottom` is not above 0."""
    return np.asarray(top) / np.where(np.asarray(bottom) > 0, bottom, np.nan)


def column_means(values: Floats) -> Floats:
    return ratio(np.nansum(values, 0), (~np.isnan(values)).sum(0))


def column_deviations(values: Floats) -> Floats:
    return np.sqrt(ratio(np.nansum((values - column_means(values)) ** 2, 0), (~np.isnan(values)).sum(0) - 1))
