"""The learner as plainly as it can be written: recursive, on plain weighted rows, sorting at every node.

It shares no code with the engine. `X` holds numbers or outcome positions, and NaN where a cell is missing. `outcomes` has
each attribute's number of outcomes, or 0 if it is numeric.
"""

from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
from scipy.stats import norm

EPS = 1e-6


@dataclass
class Node:
    counts: np.ndarray
    attribute: int = -1
    cut: float | None = None
    children: list = field(default_factory=list)


def info(weights):
    shares = np.asarray(weights, float)
    shares = shares[shares > 0] / shares.sum()
    return float(-shares @ np.log2(shares))


def shortest_decimal(below, above):
    low, high = Decimal(below), Decimal(above)
    middle, reach = (low + high) / 2, (high - low) / 100 * Decimal("1.000000001")
    for exponent in range(max(low.adjusted(), high.adjusted()) + 1, -400, -1):
        near = (middle.scaleb(-exponent)).to_integral_value().scaleb(exponent)
        if abs(near - middle) <= reach:
            return float(near) if below <= float(near) < above else below
    raise AssertionError("the middle itself is a decimal")


class Twin:
    def __init__(self, model, outcomes, classes):
        self.p, self.outcomes, self.classes = model, outcomes, classes

    def fit(self, X, y, w):
        self.X, self.y = X, y
        few = [n < 0.3 * w.sum() - EPS or n == 0 for n in self.outcomes]
        self.averaged = few if any(few) else [True] * len(few)
        rows = np.arange(len(y))
        root = self.grow(rows, w, 0)
        if self.p.guarded:
            self.collapse(root)
        if self.p.confidence_factor:
            self.prune(root, rows, w)
        return root

    def count(self, rows, w):
        return np.bincount(self.y[rows], w, self.classes)

    def table(self, rows, w, branch, arity):
        return np.array([self.count(rows[branch == j], w[branch == j]) for j in range(arity)])

    @staticmethod
    def measures(table, total):
        "Gain and split info, given the known class weights of each branch."
        sizes = table.sum(axis=1)
        after = sum(size * info(row) for size, row in zip(sizes, table, strict=True) if size > 0)
        return (sizes.sum() * info(table.sum(axis=0)) - after) / total, info([*sizes, total - sizes.sum()])

    def offer(self, a, rows, w):
        "An attribute's gain, split info and cut, or None."
        x, total, least = self.X[rows, a], w.sum(), self.p.min_leaf_weight
        if self.outcomes[a]:
            table = self.table(rows, w, x, self.outcomes[a])
            return (*self.measures(table, total), None) if (table.sum(axis=1) >= least - EPS).sum() >= 2 else None
        if self.p.guarded:
            least = max(least, min(25, 0.1 * w[~np.isnan(x)].sum() / self.classes))
        values, best, cuts = np.unique(x[~np.isnan(x)]), (0, 0, None), 0
        for below, above in zip(values, values[1:], strict=False):  # noqa: RUF007
            table = self.table(rows, w, np.where(np.isnan(x), -1, x > below), 2)
            if table.sum(axis=1).min() >= least - EPS:
                cuts += 1
                gain, split_info = self.measures(table, total)
                if gain > best[0] + EPS:
                    best = gain, split_info, self.cut(a, below, above)
        gain = best[0] - (np.log2(cuts) / total if self.p.guarded and cuts else 0)
        return (gain, *best[1:]) if gain > EPS else None

    def cut(self, a, below, above):
        if self.p.observed_cuts:
            return self.X[self.X[:, a] <= (below + above) / 2 + 2 * np.spacing(abs(below + above) / 2), a].max()
        return shortest_decimal(below, above)

    def grow(self, rows, w, depth):
        node, p = Node(self.count(rows, w)), self.p
        if (
            node.counts.max() >= p.purity * w.sum() - EPS
            or w.sum() < 2 * p.min_leaf_weight - EPS
            or depth == p.max_depth
        ):
            return node
        offers = {a: offer for a in range(len(self.outcomes)) if (offer := self.offer(a, rows, w))}
        if p.guarded:
            gains = [offer[0] for a, offer in offers.items() if self.averaged[a]]
            offers = {a: offer for a, offer in offers.items() if gains and offer[0] >= np.mean(gains) - 0.001}
        best = 0
        for a, (gain, split_info, cut) in offers.items():
            if gain / split_info > best + EPS:
                best, node.attribute, node.cut = gain / split_info, a, cut
        if best:
            node.children = [self.grow(*part, depth + 1) for part in self.parts(node, rows, w)]
        return node

    def parts(self, node, rows, w):
        x = self.X[rows, node.attribute]
        missing, branch = np.isnan(x), x if node.cut is None else x > node.cut
        for j in range(self.outcomes[node.attribute] or 2):
            own = (branch == j) & ~missing
            part = w * (own + missing * w[own].sum() / w[~missing].sum())
            yield rows[part > 0], part[part > 0]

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

    def poured(self, node, rows, w):
        "A copy of the subtree, recounted with these rows."
        parts = self.parts(node, rows, w) if node.children else []
        children = [self.poured(child, *part) for child, part in zip(node.children, parts, strict=True)]
        return Node(self.count(rows, w), node.attribute, node.cut, children)

    def prune(self, node, rows, w):
        if not node.children:
            return
        for child, part in zip(node.children, self.parts(node, rows, w), strict=True):
            self.prune(child, *part)
        most = max(child.counts.sum() for child in node.children)
        raised = self.poured([child for child in node.children if child.counts.sum() >= most - EPS][-1], rows, w)
        as_subtree, as_raised = self.over_leaves(node, self.estimate), self.over_leaves(raised, self.estimate)
        if self.estimate(node.counts) <= min(as_subtree, as_raised) + 0.1 + EPS:
            node.children = []
        elif as_raised <= as_subtree + 0.1 + EPS:
            node.attribute, node.cut, node.children = raised.attribute, raised.cut, raised.children
            self.prune(node, rows, w)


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
