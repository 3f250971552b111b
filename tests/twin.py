"""Every preset as plainly as it can be written: the learner of chapter 2, with other ways to choose and to prune.

It shares no code with the engine. `X` holds numbers or outcome positions, and NaN where a cell is missing.
`outcomes` has each attribute's number of outcomes, or 0 if it is numeric.
"""

from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal
from math import comb

import numpy as np
import pandas as pd
from scipy.stats import norm

from uchoo_nb import textbook
from uchoo_nb.textbook import Node, Sample, grow, measures

EPS = 1e-6


@dataclass
class Question(textbook.Test):
    groups: dict | None = None
    ramp: tuple | None = None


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
    def __init__(self, model, outcomes, classes):
        self.p, self.outcomes, self.classes = model, outcomes, classes

    def fit(self, X, y, w):
        self.X, self.y, self.total = X, y, w.sum()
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

    def offer(self, a, rows, w):
        "An attribute's gain, split info and cut, or None."
        x, total, least = self.X[rows, a], w.sum(), self.p.min_leaf_weight
        if self.outcomes[a] and self.p.group_outcomes:
            return self.offer_groups(self.table(rows, w, x, self.outcomes[a]), total)
        if self.outcomes[a]:
            table = self.table(rows, w, x, self.outcomes[a])
            return (*measures(table, total), None) if (table.sum(axis=1) >= least - EPS).sum() >= 2 else None
        if self.p.criterion != "gain_ratio":
            least = max(least, min(25, 0.1 * w[~np.isnan(x)].sum() / self.classes))
        values, best, cuts = np.unique(x[~np.isnan(x)]), (0, 0, None), 0
        for below, above in zip(values, values[1:], strict=False):  # noqa: RUF007
            table = self.table(rows, w, np.where(np.isnan(x), -1, x > below), 2)
            if table.sum(axis=1).min() >= least - EPS:
                cuts += 1
                gain, split_info = measures(table, total)
                if gain > best[0] + EPS:
                    best = gain, split_info, self.cut(a, below, above)
        gain = best[0] - np.log2(max(cuts, 1)) / total * {"gain_ratio": 0, "c45": 1, "net_gain": 0.5}[self.p.criterion]
        return (gain, *best[1:]) if gain > EPS else None

    def offer_groups(self, table, total):
        seen, classes, best = np.flatnonzero(table.sum(axis=1)), table.sum(axis=0), (0, 0, None)
        k, heaviest = len(seen), [c for c in np.argsort(-classes.round(7), kind="stable")[:3] if classes[c] > EPS]
        for c in heaviest if k > 1 and table.sum() >= 2 * k - EPS else []:
            share = table[seen, c] / table[seen].sum(axis=1)
            for bound in np.unique(share.round(9))[:-1]:
                high = share > bound + EPS
                sides = np.array([table[seen[~high]].sum(axis=0), table[seen[high]].sum(axis=0)])
                if sides.sum(axis=1).min() >= self.p.min_leaf_weight - EPS:
                    gain, split_info = measures(sides, total)
                    gain -= np.log2(comb(k, high.sum()) * (k - 1) / 2) / total
                    if gain > best[0] + EPS:
                        best = gain, split_info, dict(zip(seen.tolist(), high.tolist(), strict=True))
        return best if best[0] else None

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
        offers = {a: offer for a in range(len(self.outcomes)) if (offer := self.offer(a, rows, w))}
        if p.criterion == "c45":
            gains = [offer[0] for a, offer in offers.items() if self.averaged[a]]
            offers = {a: offer for a, offer in offers.items() if gains and offer[0] >= np.mean(gains) - 0.001}
        best, test = 0, None
        for a, (gain, split_info, cut) in offers.items():
            score = gain if p.criterion == "net_gain" else gain / split_info
            if score > best + EPS:
                best, test = score, self.question(a, cut, sample.cells[a].columns)
        if test and test.cut is not None and p.softness:
            test.ramp = self.ramp(test, rows, w)
        return test

    def question(self, a, offered, values):
        "The test for what `offer` found: a cut, two groups, or None for a branch to each outcome."
        if not self.outcomes[a]:
            return Question(a, offered, np.array([values <= offered, values > offered]))
        if not offered:
            return Question(a, None, np.eye(len(values), dtype=bool))
        return Question(a, None, np.array([[offered.get(v) == j for v in values] for j in (0, 1)]), offered)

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
    test, children = tree.nodes[node], tree.children(node)
    if not children:
        return [(node, mass)]
    x = row[test["attribute"]]
    if np.isnan(x):
        shares = tree.nodes["share"][children]
    elif test["routes"]:
        branch = dict(tree.routes_of(node).tolist()).get(int(x))
        if branch is None:
            return [(node, mass)]
        shares = np.arange(len(children)) == branch
    else:
        ramp = [test["low"], test["cut"], test["high"]]
        first = 1 if x <= ramp[0] else 0 if x >= ramp[2] else np.interp(x, ramp, [1, 0.5, 0])
        shares = [first, 1 - first]
    return [
        end
        for child, share in zip(children, shares, strict=True)
        if share > 0
        for end in descend(tree, row, child, mass * share)
    ]


def probabilities(tree, X, y, w, smoothing):
    "What each node of a fitted tree should answer, given its training rows."
    soft, proba, parents = np.zeros_like(tree.counts), [], tree.nodes["parent"]
    for row, label, weight in zip(X, y, w, strict=True):
        for node, mass in descend(tree, row):
            while node >= 0:
                soft[node, label] += weight * mass
                node = parents[node]
    for counts, parent in zip((tree.counts + soft) / 2, parents, strict=True):
        proba.append(smoothed(counts, proba[parent] if proba else None, smoothing))
    return np.array(proba)
