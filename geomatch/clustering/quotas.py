"""Bounds on what each region holds: what arithmetic says of them, and how near some regions come."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geomatch.core.errors import GeomatchError, counted

# A sum that meets its bound exactly must pass in any order of adding.
ROUNDING = 1e-12


class NotFound(GeomatchError):
    """A search ended without meeting bounds that may well be possible."""


@dataclass(frozen=True, eq=False)
class Quota:
    """Each region's sum of `amounts`, which are not negative, must lie from `low` to `high`."""

    name: str
    amounts: np.ndarray
    low: float = 0.0
    high: float = math.inf

    @property
    def limits(self) -> tuple[float, float]:
        """What sums are tested against: with room for rounding, and whole where the amounts are."""
        low, high = self.low * (1 - ROUNDING), self.high * (1 + ROUNDING)
        if not (self.amounts % 1).any():
            return float(np.ceil(low)), float(np.floor(high))
        return low, high

    @property
    def wanted(self) -> str:
        """The bound in words."""
        return span_text(self.low, self.high)

    def excess(self, codes: np.ndarray) -> np.ndarray:
        """How far each region's sum lies outside the bound. Regions are numbered from 0 without gaps."""
        sums = np.bincount(codes, self.amounts)
        low, high = self.limits
        return np.asarray(np.maximum(low - sums, 0) + np.maximum(sums - high, 0))


def span_text(low: float, high: float) -> str:
    """`at least 10`, `at most 20` or `from 10 to 20`."""
    if high == math.inf:
        return f"at least {amount_text(low)}"
    if not low:
        return f"at most {amount_text(high)}"
    return f"from {amount_text(low)} to {amount_text(high)}"


def amount_text(amount: float) -> str:
    """A sum for a message, without the digits that rounding adds."""
    return f"{amount:,.0f}" if amount >= 1e5 else f"{amount:,.6g}"


def shortfall(quotas: Sequence[Quota], codes: np.ndarray) -> float:
    """How far the regions are from all their bounds, in shares of the totals. 0 means that they meet them."""
    return float(sum(quota.excess(codes).sum() / (quota.amounts.sum() or 1) for quota in quotas))


def _usable(quota: Quota) -> np.ndarray:
    """What each row can give towards a floor: the rest of a larger row is of no use to another region."""
    return np.asarray(np.minimum(quota.amounts, quota.limits[0]))


def region_counts(quotas: Sequence[Quota], components: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The fewest and the most regions that each component's totals allow."""
    most = np.bincount(components).astype(float)
    fewest = np.ones(len(most))
    for quota in quotas:
        totals = np.bincount(components, quota.amounts)
        low, high = quota.limits
        if low:
            most = np.minimum(most, np.bincount(components, _usable(quota)) * (1 + ROUNDING) // low)
        if high:
            fewest = np.maximum(fewest, np.ceil(totals / high))
    return fewest.astype(np.int64), most.astype(np.int64)


def check_possible(quotas: Sequence[Quota], components: np.ndarray, k: int | None) -> None:
    """Refuse bounds that arithmetic shows no k regions to meet, or with no k, no number of regions."""
    for quota in quotas:
        _check_alone(quota, k)
    fewest, most = region_counts(quotas, components)
    wanted = " and ".join(f"{quota.name} {quota.wanted}" for quota in quotas)
    if len(most) > 1 and (short := np.count_nonzero(fewest > most)):
        raise GeomatchError(
            f"Regions with {wanted} are impossible for {counted(short, 'component')} kept apart. "
            "Set islands to link or drop."
        )
    if fewest.sum() > most.sum():
        raise GeomatchError(
            f"Regions with {wanted} are impossible: the ceilings need at least {counted(fewest.sum(), 'region')}, "
            f"and the floors allow at most {most.sum():,}."
        )
    if k is not None and not fewest.sum() <= k <= most.sum():
        raise GeomatchError(
            f"{k:,} regions with {wanted} are impossible: the totals allow from {fewest.sum():,} to {most.sum():,}."
        )


def _check_alone(quota: Quota, k: int | None) -> None:
    name = quota.name
    total = quota.amounts.sum()
    low, high = quota.limits
    totals = f"{name} totals {amount_text(total)}"
    if quota.low > quota.high:
        raise GeomatchError(
            f"The floor of {amount_text(quota.low)} is impossible: it is above the ceiling of "
            f"{amount_text(quota.high)} on {name}."
        )
    if low > high:
        raise GeomatchError(f"Regions with {name} {quota.wanted} are impossible: no whole number lies there.")
    if low > total:
        raise GeomatchError(f"The floor of {amount_text(low)} is impossible: {totals}.")
    if quota.amounts.max() > high:
        raise GeomatchError(
            f"Regions with {name} {quota.wanted} are impossible: one row alone has {amount_text(quota.amounts.max())}."
        )
    if k is None:
        return
    if k * low > total:
        raise GeomatchError(
            f"The floor is impossible for k = {k:,}: {totals}, less than {k:,} times {amount_text(low)}."
        )
    if k * low > (usable := _usable(quota).sum()) * (1 + ROUNDING):
        raise GeomatchError(
            f"The floor is impossible for k = {k:,}: rows that pass it alone take so much of {name} that the rest "
            f"allows at most {counted(usable * (1 + ROUNDING) // low, 'region')} in all."
        )
    if k * high < total:
        raise GeomatchError(
            f"The ceiling is impossible for k = {k:,}: {totals}, more than {k:,} times {amount_text(high)}."
        )


def not_found(quotas: Sequence[Quota], nearest: np.ndarray) -> NotFound:
    """The error for a search that ended at these regions, which miss their bounds."""
    k = int(nearest.max()) + 1
    sentences = ["The search found no regions that meet the constraints, though some may exist."]
    for quota in quotas:
        if not (missing := np.count_nonzero(quota.excess(nearest))):
            continue
        sums = np.bincount(nearest, quota.amounts)
        low, high = quota.limits
        looser = []
        if sums.min() < low:
            looser.append(f"the floor to {amount_text(sums.min())}")
        if sums.max() > high:
            looser.append(f"the ceiling to {amount_text(sums.max())}")
        remedy = " and ".join(looser)
        if math.isclose(quota.low + quota.high, 2 * sums.mean()):
            remedy = f"the balance to {math.ceil(1000 * np.abs(sums / sums.mean() - 1).max()) / 10:g}%"
        sentences.append(
            f"In its best attempt, {missing:,} of {k:,} regions missed {quota.name} {quota.wanted}: loosen {remedy}."
        )
    return NotFound(" ".join([*sentences, "Another seed may also work."]))
