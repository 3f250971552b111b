"""Applies printed rules to rows as a person would, knowing only the names and the outcomes that training had."""

import json
import operator
import re

import numpy as np
import pandas as pd

QUOTED = r'"(?:[^"\\]|\\.)*"'
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


def unquoted(text):
    return json.loads(text) if text[0] == '"' else text


def meets_values(column, text, attribute):
    """Which of the known cells meet the words about values, or None if they are about another attribute."""
    name, known = re.escape(attribute.name), [str(outcome) for outcome in attribute.outcomes or ()]
    if re.fullmatch(f"{name} (is known|is missing|in {{}})", text):
        return np.full(len(column), text.endswith("known"))
    if known and (found := re.fullmatch(rf"{name} (!|not )?(?:= (.+)|in {{(.*)}})", text)):
        listed, words = re.findall(rf"({QUOTED}|.+?)(?:, |$)", found[2] or found[3]), column.astype(str)
        among = words.isin([unquoted(one) for one in listed if one != "(new)"])
        return (among | (~words.isin(known) & ("(new)" in listed))) != bool(found[1])
    if found := re.fullmatch(rf"(?:(.+) (<=?) )?{name} ([<>]=?|=) (.+)", text):
        value = pd.Timestamp if attribute.is_date else float
        if known:
            places = {word: place for place, word in enumerate(known)}
            column, value = column.astype(str).map(places), lambda word: places[unquoted(word)]
        return SIGNS[found[3]](column, value(found[4])) & (not found[1] or SIGNS[found[2]](value(found[1]), column))
    return None


def meets(X, condition, schema):
    """Which rows meet one printed condition."""
    text, besides = re.fullmatch(r"(.+?)(?: \((or new|or missing|or new or missing)\))?", condition).groups("")
    for attribute in schema:
        column = X[attribute.name]
        cells, met = column.dropna(), np.full(len(X), "missing" in besides or text == f"{attribute.name} is missing")
        if (found := meets_values(cells, text, attribute)) is not None:
            met[column.notna()] = found | ("new" in besides and ~cells.isin(attribute.outcomes))
            return met
    assert condition == "always", f"cannot read {condition!r}"
    return np.ones(len(X), bool)


def meets_rule(X, rule, schema):
    conditions = re.findall(rf"((?:(?:^|(?<=[ {{])){QUOTED}|.)+?)(?: and |$)", rule)
    return np.all([meets(X, condition, schema) for condition in conditions], axis=0)


def leaves_of_text(text, X, schema):
    """For each leaf of a printed tree, the rows that come to it and its answer."""
    path = []
    for line in text.partition("\n\n")[0].splitlines():
        depth = line.count("|   ")
        condition, answer = re.fullmatch(r"(.+?)(?:: ([^:]+) \([^(]+%, weight [^)]+\))?", line[4 * depth :]).groups()
        path[depth:] = [meets(X, re.sub(r" \[soft .*\]$", "", condition), schema)]
        if answer:
            yield np.all(path, axis=0), answer
