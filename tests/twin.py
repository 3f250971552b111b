"""Every preset as plainly as it can be written: the learner of chapter 2, with other ways to choose and to prune.

It shares no code with the engine. `X` holds numbers or outcome positions, and NaN where a cell is missing.
`outcomes` has each attribute's number of outcomes, or 0 if it is numeric, and `ordered` those that have an order.
"""

from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal
from itertools import pairwise
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import rel_entr
from scipy.stats import norm

from uchoo_nb import textbook
from uchoo_nb.textbook import Node, Sample, grow, measures

EPS, ALL_KNOWN = 1e-6, np.finfo(float).max


class Offer(NamedTuple):
    gain: float
    split_info: float
    members: np.ndarray  # branches × values
    cut: float | None = None
    gap: int | None = None
    other: int | None = None


@dataclass
class Question(textbook.Test):
    gap: int | None = None
    other: int | None = None
    lightest: np.ndarray | float = 0  # the weight under which each row's fragment is dropped
    ramp: tuple | None = None

    def divide(self, sample):
        is_gap = sample.cells[self.attribute].sum(axis=1).to_numpy() == 0
        for branch, part in enumerate(super().divide(sample)):
            weights = (
                part.weights
                if self.gap is None
                else np.where(is_gap, sample.weights * (branch == self.gap), part.weights)
            )
            note = {("spread", self.attribute): None} if self.gap is None else {}
            yield Sample(weights * (weights >= self.lightest), part.classes, part.cells | note)


def one_hot(x, count):
    "Plain cells in the wide layout. `count` is the number of outcomes, or 0 for numbers."
    values = np.arange(count) if count else np.unique(x[~np.isnan(x)])
    return pd.DataFrame(x[:, None] == values, columns=values, dtype=float)


def smoothed(counts, prior, smoothing):
    if prior is None:
        return counts / counts.sum()
    return (counts + smoothing * prior) / (counts.sum() + smoothing) if counts.any() else prior


def shortest_decimal(below, above):
    low, high = Decimal(below), Decimal(above)
    middle, reach = (low + high) / 2, (high - low) / 100 * Decimal("1.000000001")
    for exponent in range(max(low.adjusted(), high.adjusted()) + 1, -400, -1):
        near = (middle.scaleb(-exponent) - Decimal("0.500000001")).to_integral_value(ROUND_CEILING).scaleb(exponent)
        if abs(near - middle) <= reach:
            return float(near) if below <= float(near) < above else below
    raise AssertionError("the middle itself is a decimal")


class Twin:
    def __init__(self, model, outcomes, classes, ordered=()):
        self.p, self.outcomes, self.classes, self.ordered = model, outcomes, classes, ordered
        self.eps = 1e-10 if model.criterion == "net_gain" else EPS

    def fit(self, X, y, w):
        self.X, self.y, self.total, p = X, y, w.sum(), self.p
        is_large = self.total > 5000 and p.criterion == "net_gain" and p.group_outcomes
        self.most_cuts, self.lightest = (128, w * min(self.total / 1e5, 0.2)) if is_large else (np.inf, 0)
        few = [n < 0.3 * w.sum() - EPS or n == 0 for n in self.outcomes]
        self.averaged = few if any(few) else [True] * len(few)
        cells = {a: one_hot(X[:, a], count) for a, count in enumerate(self.outcomes)}
        sample = Sample(w, one_hot(y, self.classes), cells)
        root = grow(sample, self.choose, np.inf if self.p.max_depth is None else self.p.max_depth)
        if self.p.criterion == "c45":
            self.collapse(root)
        if self.p.confidence_factor:
            self.prune(root, sample)
        if self.p.leaf_cost is not None:
            self.prune_by_loss(root, None)
        return root

    def count(self, rows, w):
        return np.bincount(self.y[rows], w, self.classes)

    def table(self, rows, w, branch, arity):
        return np.array([self.count(rows[branch == j], w[branch == j]) for j in range(arity)])

    def offer(self, a, sample):
        "An attribute's best test, or None."
        p, tally, counts = self.p, textbook.tally(sample, a), sample.weights @ sample.classes.to_numpy()
        table, total, charge = tally.to_numpy(), counts.sum(), 0
        if not self.outcomes[a] or (a in self.ordered and p.group_outcomes):
            best, charge = self.offer_cut(a, table, tally.index.to_numpy(), total)
        elif p.group_outcomes:
            best = self.offer_groups(table, total)
        else:
            is_fair = (table.sum(axis=1) >= p.min_leaf_weight - EPS).sum() >= 2
            best = Offer(*measures(table, total), np.eye(len(table), dtype=bool)) if is_fair else None
        known, gaps = table.sum(axis=0), np.maximum(counts - table.sum(axis=0), 0)
        has_gaps = p.missing != "spread" and min(known.sum(), gaps.sum()) > EPS
        has_gaps &= p.missing == "branch" or ("spread", a) not in sample.cells
        price = (p.missing == "auto") * (3 + (np.count_nonzero(counts) - 1) / 2 * np.log2(max(total, 2))) / total
        if best and has_gaps:
            best = self.place_gaps(best, best.members @ table, gaps, price)
        if best:
            best = best._replace(gain=best.gain - charge) if not charge or best.gain > charge + self.eps else None
        if has_gaps and min(known.sum(), gaps.sum()) >= p.min_leaf_weight - EPS:
            gain, split_info = measures(np.array([known, gaps]), total)
            if gain - price > (best.gain if best else 0) + self.eps:
                members = np.array([[True], [False]]).repeat(len(table), axis=1)
                return Offer(gain - price, split_info, members, ALL_KNOWN, 1, 0)
        return best

    def place_gaps(self, offer, branches, gaps, price):
        best, total = offer._replace(gain=-1) if self.p.missing == "branch" else offer, branches.sum() + gaps.sum()
        price += measures(branches, total)[0] - offer.gain  # what a grouping was charged
        for branch in np.flatnonzero(branches.sum(axis=1)):
            gain, split_info = measures(branches + np.outer(np.arange(len(branches)) == branch, gaps), total)
            if gain - price > best.gain + self.eps:
                best = offer._replace(gain=gain - price, split_info=split_info, gap=branch)
        return best

    def offer_cut(self, a, table, values, total):
        least, best, cuts = self.p.min_leaf_weight, None, 0
        if self.p.criterion != "gain_ratio":
            least = max(least, min(25, 0.1 * table.sum() / self.classes))
        for below, above in pairwise(values[table.sum(axis=1) > 0]):
            sides = np.array([values <= below, values > below]) @ table
            if sides.sum(axis=1).min() >= least - EPS:
                cuts, (gain, split_info) = cuts + 1, measures(sides, total)
                if gain > (best.gain if best else 0) + self.eps:
                    cut = (below + above) / 2 if self.outcomes[a] else self.cut(a, below, above)
                    best = Offer(gain, split_info, np.array([values <= cut, values > cut]), cut)
        rate = {"gain_ratio": 0, "c45": 1, "net_gain": 0.5}[self.p.criterion]
        return best, rate * np.log2(max(cuts, 1) if cuts < self.most_cuts else max(table.sum(), 128)) / total

    def rare(self, table):
        "Which of the outcomes that occur have not earned a place."
        weights, k = table.sum(axis=1), len(table)
        evidence = rel_entr(table, np.outer(weights, table.sum(axis=0) / table.sum())).sum(axis=1) / np.log(2)
        evidence[(k <= 8) | (8 * weights >= table.sum() - EPS)] = np.inf
        evidence[weights < 2 - EPS] = 0
        placed = max((j for j in range(1, k + 1) if (evidence >= 2.5 + np.log2(k / j)).sum() >= j), default=1)
        return evidence < 2.5 + np.log2(k / placed)

    def offer_groups(self, whole, total):
        seen, classes, best = np.flatnonzero(whole.sum(axis=1)), whole.sum(axis=0), None
        table, k = whole[seen], len(seen)
        heaviest = [c for c in np.argsort(-classes.round(7), kind="stable")[:3] if classes[c] > EPS]
        for c in heaviest if k > 1 else []:
            share, rare = table[:, c] / table.sum(axis=1), self.rare(table)
            share[rare] = table[rare, c].sum() / (table[rare].sum() or 1)
            for bound in np.unique(share.round(12))[:-1]:
                high = share > bound + 1e-10
                sides = np.array([~high, high]) @ table
                if sides.sum(axis=1).min() >= self.p.min_leaf_weight - EPS:
                    gain, split_info = measures(sides, total)
                    gain -= np.log2(comb(k, high.sum()) * (k - 1) / 2) / total
                    if gain > (best.gain if best else 0) + self.eps:
                        members, other = np.zeros((2, len(whole)), bool), int(high[rare][0]) if rare.sum() > 1 else None
                        members[:, seen] = ~high, high
                        best = Offer(gain, split_info, members, other=other)
        return best

    def ramp(self, test, rows, w):
        x, ends = self.X[rows, test.attribute], []
        table = self.table(rows, w, np.where(np.isnan(x), -1, x > test.cut), 2)
        q = (table + table.sum(axis=0) / table.sum()) / (table.sum(axis=1, keepdims=True) + 1)
        for side, at in enumerate([x <= test.cut, x > test.cut]):
            distance, labels = abs(x[at] - test.cut), self.y[rows[at]]
            width = self.p.softness * min(1, (1000 / self.total) ** 0.25) * np.average(distance, weights=w[at])
            while width > distance.min():
                other = 0.5 * np.maximum(1 - distance / width, 0)
                blended = (1 - other) * q[side, labels] + other * q[1 - side, labels]
                if w[at] @ np.log(q[side, labels] / blended) <= 1:
                    break
                width /= 2
            ends.append(test.cut + (2 * side - 1) * max(width, distance.min()))
        return ends

    def prune_by_loss(self, node, prior):
        proba = smoothed(node.counts, prior, self.p.smoothing)
        as_leaf = self.p.leaf_cost * max(1, self.total / 1000) ** 0.25
        as_leaf -= node.counts[node.counts > 0] @ np.log(proba[node.counts > 0])
        as_subtree = sum(self.prune_by_loss(child, proba) for child in node.children)
        if as_leaf <= as_subtree + EPS:
            node.children = []
        return as_subtree if node.children else as_leaf

    def cut(self, a, below, above):
        if self.p.criterion == "c45":
            return self.X[self.X[:, a] <= (below + above) / 2 + 2 * np.spacing(abs(below + above) / 2), a].max()
        return shortest_decimal(below, above)

    def choose(self, sample):
        rows, p = np.flatnonzero(sample.weights), self.p
        w = sample.weights[rows]
        if self.count(rows, w).max() >= p.purity * w.sum() - EPS or w.sum() < 2 * p.min_leaf_weight - EPS:
            return None
        offers = {a: offer for a in range(len(self.outcomes)) if (offer := self.offer(a, sample))}
        if p.criterion == "c45":
            gains = [offer.gain for a, offer in offers.items() if self.averaged[a]]
            offers = {a: offer for a, offer in offers.items() if gains and offer.gain >= np.mean(gains) - 0.001}
        best, test = 0, None
        for a, (gain, split_info, members, cut, gap, other) in offers.items():
            score = gain if p.criterion == "net_gain" else gain / split_info
            if score > best + self.eps:
                cut, other = (None, other) if self.outcomes[a] else (cut, None)
                best, test = score, Question(a, cut, members, gap, other, self.lightest)
        if test and test.cut not in (None, ALL_KNOWN) and p.softness:
            test.ramp = self.ramp(test, rows, w)
        return test

    def over_leaves(self, node, measure):
        return (
            sum(self.over_leaves(child, measure) for child in node.children) if node.children else measure(node.counts)
        )

    def collapse(self, node):
        if (
            self.over_leaves(node, lambda counts: counts.sum() - counts.max())
            >= node.counts.sum() - node.counts.max() - 1e-3
        ):
            node.children = []
        for child in node.children:
            self.collapse(child)

    def estimate(self, counts):
        n, factor = counts.sum(), self.p.confidence_factor
        z = norm.ppf(1 - factor)

        def bound(e):
            if 0 < e < 1:
                return (1 - e) * bound(0) + e * bound(1)
            if e == 0:
                return n * (1 - factor ** (1 / n))
            f = (e + 0.5) / n
            return (
                max(n, e)
                if f >= 1
                else n * (f + z**2 / 2 / n + z * np.sqrt(f * (1 - f) / n + z**2 / 4 / n**2)) / (1 + z**2 / n)
            )

        return bound(n - counts.max()) if n > 0 else 0

    def poured(self, node, sample):
        "A copy of the subtree, recounted with this sample."
        parts = node.test.divide(sample) if node.children else []
        children = [self.poured(child, part) for child, part in zip(node.children, parts, strict=True)]
        return Node(sample.weights @ sample.classes.to_numpy(), node.test, children)

    def prune(self, node, sample):
        if not node.children:
            return
        for child, part in zip(node.children, node.test.divide(sample), strict=True):
            self.prune(child, part)
        most = max(child.counts.sum() for child in node.children)
        raised = self.poured([child for child in node.children if child.counts.sum() >= most - EPS][-1], sample)
        as_subtree, as_raised = self.over_leaves(node, self.estimate), self.over_leaves(raised, self.estimate)
        if self.estimate(node.counts) <= min(as_subtree, as_raised) + 0.1 + EPS:
            node.children = []
        elif as_raised <= as_subtree + 0.1 + EPS:
            node.test, node.children = raised.test, raised.children
            self.prune(node, sample)


def descend(tree, row, node=0, mass=1.0):
    "The nodes of a fitted tree at which a plain row ends, with their masses."
    if tree.is_leaf[node]:
        return [(node, mass)]
    test = tree.test(node)
    x, children = row[test.attribute], test.children
    if np.isnan(x):
        shares = tree.share[children] if test.gap is None else np.arange(len(children)) == test.gap
    elif test.routes:
        branch = test.routes.get(int(x), test.other)
        if branch is None:
            return [(node, mass)]
        shares = np.arange(len(children)) == branch
    else:
        first = (
            1 if x <= test.low else 0 if x >= test.high else np.interp(x, [test.low, test.cut, test.high], [1, 0.5, 0])
        )
        shares = [first, 1 - first]
    return [
        end
        for child, share in zip(children, shares, strict=True)
        if share > 0
        for end in descend(tree, row, child, mass * share)
    ]


def probabilities(tree, X, y, w, smoothing):
    "What each node of a fitted tree should answer, given its training rows."
    soft, proba, parents = np.zeros_like(tree.counts), [], tree.parent
    for row, label, weight in zip(X, y, w, strict=True):
        for node, mass in descend(tree, row):
            while node >= 0:
                soft[node, label] += weight * mass
                node = parents[node]
    for counts, parent in zip((tree.counts + soft) / 2, parents, strict=True):
        proba.append(smoothed(counts, proba[parent] if proba else None, smoothing))
    return np.array(proba)
