"""Random trees with everything that a tree can hold, rows to put through them, and a plain descent."""

from dataclasses import replace

import numpy as np
import pandas as pd

from uchoo_nb import UChooClassifier
from uchoo_nb.data.masses import Attribute
from uchoo_nb.model.estimator.fitted import Fitted
from uchoo_nb.tree.nodes import ALL_KNOWN, ROUTE, Tree, blank_nodes

SCHEMA = (
    Attribute('R&D <5"', low=-3.0, high=3.0),
    Attribute("select", low=-3e-9, high=3e-9),
    Attribute("when", low=1.6e9, high=1.7e9, is_date=True),
    Attribute("날씨", ("", "%s {0} :a ?", "007", "a\\", "it's", "x, y and z", "맑음")),
    Attribute("member", (False, True)),
    Attribute("$zip$ code", (-1, 7, 10, 2**40)),
)
GRADED = (*SCHEMA, Attribute("grade", ("low", "fair", "(new)", "good (or missing)", "top"), is_ordered=True))
CLASSES = ("<b>yes</b>", "it's", "합격")


def made_up_routes(attribute, rng):
    """The outcomes that a symbolic test lists, and their branches."""
    count = len(attribute.outcomes)
    if attribute.kind == "ordered":
        return np.arange(count), 1 * (np.arange(count) >= rng.integers(1, count))
    routed = np.sort(rng.permutation(count)[: rng.integers(2, count + 1)])
    arity = rng.choice([2, len(routed)])
    return routed, rng.permutation(len(routed)) % arity


def name_branches(node, branches, rng, chance):
    """With that `chance` each, give a test a branch for gaps and one for other outcomes. Some ask only for gaps."""
    arity = 2 if branches is None else branches.max() + 1
    if rng.random() < chance:
        node["gap"] = rng.integers(arity)
    if branches is not None and rng.random() < chance:
        node["other"] = rng.integers(arity)
    if arity == 2 and rng.random() < chance / 6:
        node["gap"] = 1
        if branches is None:
            node["low"] = node["cut"] = node["high"] = ALL_KNOWN
        else:
            branches[:] = node["other"] = 0


def made_up_tree(leaves, *, seed=0, soft=True, gaps=0, crisp=False, chain=False, schema=SCHEMA, classes=CLASSES):
    """A tree of about `leaves` leaves. A chain divides only its last node, by the first attribute.

    `gaps` is the share of tests that name a branch for missing values, and for other outcomes. In a `crisp` tree all
    do, and no cut is soft. `schema=GRADED` adds ordered outcomes.
    """
    rng, soft, gaps = np.random.default_rng(seed), soft and not crisp, 1 if crisp else gaps
    nodes, routes, size, ends = blank_nodes(2 * leaves + 30), [], 1, 1
    nodes["weight"][0] = 1000
    for index, node in enumerate(nodes):
        last = index == size - 1
        if ends >= leaves or not node["weight"] or (not last and (chain or rng.random() < 0.35)):
            continue
        node["attribute"] = 0 if chain else rng.integers(len(schema))
        attribute, arity, branches = schema[node["attribute"]], 2, None
        if attribute.is_numeric:
            span = attribute.high - attribute.low
            cut = attribute.low + span * (ends / leaves if chain else rng.uniform(0.2, 0.8))
            node["cut"] = cut = round(cut * 4) / 4 if attribute.is_date else cut
            if gaps and not chain and rng.random() < 0.15:  # an expert's bound, as in x < 0
                node["cut"] = cut = np.nextafter(
                    float(f"{cut:.2g}") * (attribute.is_date or rng.random() < 0.5), -np.inf
                )
            below, above = soft * span * rng.choice([0, 0.02, 0.1], 2) / (leaves if chain else 1)
            node["low"], node["high"] = cut - below, cut + above
        else:
            routed, branches = made_up_routes(attribute, rng)
            arity = branches.max() + 1
        if gaps:
            name_branches(node, branches, rng, gaps)
        if branches is not None:
            node["route"], node["routes"] = len(routes), len(routed)
            routes += zip(routed, branches, strict=True)
        shares = np.array([1, leaves - ends]) if chain else rng.integers(1, 5, arity)
        shares[0] *= arity < 3 or rng.random() < 0.5  # an empty branch
        children, node["first"], node["arity"] = nodes[size : size + arity], size, arity
        children["parent"], children["share"] = index, shares / shares.sum()
        children["weight"] = node["weight"] * children["share"]
        size, ends = size + arity, ends + arity - 1
    nodes = nodes[:size]
    votes = rng.integers(0, 3, (size, len(classes))) + np.eye(len(classes))[rng.integers(len(classes), size=size)]
    counts = votes / votes.sum(axis=1, keepdims=True) * nodes["weight"][:, None] * (nodes["arity"] == 0)[:, None]
    for index in range(size - 1, 0, -1):
        counts[nodes["parent"][index]] += counts[index]
    answering = counts[np.where(nodes["weight"] > 0, np.arange(size), nodes["parent"])]
    tree = Tree(nodes, np.array(routes, ROUTE), counts, answering / answering.sum(axis=1, keepdims=True))
    return Fitted(tree, tuple(schema), np.array(classes))


def made_up_model(leaves, *, costs=None, **options):
    """A model of a made-up tree. `costs` is a matrix, by actual and then predicted class."""
    fitted = made_up_tree(leaves, **options)
    model = UChooClassifier(costs=None if costs is None else pd.DataFrame(costs.T, fitted.classes, fitted.classes))
    model.fitted_ = replace(fitted, costs=costs)
    return model


def made_up_policy(seed, classes=CLASSES):
    """Costs or None, and decision options. They are round numbers, so that some leaves lie right on them."""
    rng, count = np.random.default_rng(seed), len(classes)
    costs = rng.integers(1, 6, (count, count)) * (1 - np.eye(count)) if seed % 3 == 1 else None
    options = {"pos_label": classes[rng.integers(count)], "threshold": rng.choice([0, 0.2, 0.25, 0.5, 0.75])}
    limits = {"leaf_filter": rng.choice([0.01, 0.05]), "min_confidence": rng.choice([0.25, 0.4, 0.5])}
    limits["referral_cost"] = 0.5 if costs is None else rng.choice([1, 1.5])
    chosen = {name: float(value) for name, value in limits.items() if rng.random() < 0.5}
    return costs, chosen | (options if seed % 3 == 2 else {})


def made_up_rows(fitted, count, *, seed=0, missing=0.1):
    """A frame with unseen outcomes, and with values on and beside the cuts."""
    rng, columns, nodes = np.random.default_rng(seed), {}, fitted.tree.nodes
    for index, attribute in enumerate(fitted.schema):
        if attribute.is_numeric:
            own = nodes[(nodes["attribute"] == index) & (nodes["cut"] < ALL_KNOWN)]
            cuts = np.concatenate([own["low"], own["cut"], own["high"], [attribute.low]])
            near = rng.choice(np.concatenate([cuts, np.nextafter(cuts, np.inf)]), count)
            column = pd.Series(
                np.where(rng.random(count) < 0.3, near, rng.uniform(attribute.low, attribute.high, count))
            )
            if attribute.is_date:
                column = pd.to_datetime((column * 4).round().astype("int64") * 250, unit="ms")
        else:
            unseen = {str: ["unseen"], int: [99], bool: []}[type(attribute.outcomes[0])]
            column = pd.Series(pd.array([*attribute.outcomes, *unseen])).sample(count, replace=True, random_state=rng)
        columns[attribute.name] = column.reset_index(drop=True).mask(rng.random(count) < missing)
    return pd.DataFrame(columns)


def plain_ends(fitted, row):
    """The mass with which `row`, a mapping from names to cells, ends at each node."""
    tree, ends, stack = fitted.tree, {}, [(0, 1.0)]
    while stack:
        index, mass = stack.pop()
        if tree.is_leaf[index]:
            ends[index] = mass
            continue
        test = tree.test(index)
        attribute, branches = fitted.schema[test.attribute], range(len(test.children))
        if pd.isna(x := row[attribute.name]):
            shares = tree.share[test.children] if test.gap is None else [float(one == test.gap) for one in branches]
        elif attribute.is_numeric:
            x, low, cut, high = x.timestamp() if attribute.is_date else x, test.low, test.cut, test.high
            first = float(x <= low)
            if low < x < high or low < x == cut:
                first = 1 - (x - low) / (cut - low) / 2 if x <= cut else (high - x) / (high - cut) / 2
            shares = [first, 1 - first]
        else:
            taken = test.routes.get(attribute.positions.get(x), test.other)
            shares = [float(one == taken) for one in branches]
        stack += [(child, mass * share) for child, share in zip(test.children, shares, strict=True) if share]
        if not any(shares):
            ends[index] = mass
    return ends
