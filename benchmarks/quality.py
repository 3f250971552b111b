"""Error, ranking and size of our trees and their peers': `python -m benchmarks.quality DATA_FOLDER`."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import pandas as pd
from scipy.stats import gmean

from benchmarks.learners import HeldOut, Learner, ours, peers
from benchmarks.tables import Table, print_markdown, read_adult, read_tables
from uchoo_nb.metrics import brier, risk_coverage
from uchoo_nb.model.estimator.policy import likeliest

Entry = TypeVar("Entry")
LARGE = 1000  # rows; on smaller sets a point of error is a handful of rows


def measure(table: Table, held_out: HeldOut) -> dict[str, float]:
    """The figures of one learner on one set, with the held-out rows of all folds pooled."""
    proba = held_out.proba
    ranking = proba.max(axis=1) if held_out.ranking is None else held_out.ranking
    curve = risk_coverage(table.y, likeliest(proba), ranking.round(12))  # rounding noise must not break ties
    return {
        "Error": 100 * curve.error_at(1),
        "At 80%": 100 * curve.error_at(0.8),
        "At 50%": 100 * curve.error_at(0.5),
        "AURC": 100 * curve.aurc,
        "Brier": 100 * brier(table.y, proba),
        "Leaves": float(gmean(held_out.sizes["leaves"])),
    }


def measure_all(learners: Mapping[str, Learner], tables: Sequence[Table]) -> pd.DataFrame:
    """A row of figures for each learner and set."""
    rows = {
        (name, table.name): measure(table, held_out)
        for name, learner in learners.items()
        for table, held_out in zip(tables, learner(tables), strict=True)
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["Learner", "Set"])


def means(figures: pd.DataFrame) -> pd.DataFrame:
    """Each learner's means over the sets. That of the leaves is geometric, or the largest set would decide it."""
    learners = figures.groupby("Learner", sort=False)
    return learners.mean().assign(Leaves=learners["Leaves"].agg(gmean).round().astype(int))


def duels(figures: pd.DataFrame, rivals: Sequence[str]) -> pd.DataFrame:
    """The number of sets on which the default is better than, equal to and worse than each rival."""
    columns: dict[str, pd.Series] = {}
    for figure in ("Error", "AURC"):
        by_set = figures[figure].unstack("Learner").round(2)
        lead = by_set[list(rivals)].sub(by_set["default"], axis=0)
        columns |= {f"{figure}: wins": (lead > 0).sum(), f"{figure}: ties": (lead == 0).sum()}
        columns[f"{figure}: losses"] = (lead < 0).sum()
    return pd.DataFrame(columns).rename_axis("Against")


def losses(figures: pd.DataFrame, rivals: Sequence[str], figure: str) -> pd.DataFrame:
    """The sets on which some rival beats the default, the widest gap first."""
    by_set = figures[figure].unstack("Learner").round(2)
    theirs = by_set[list(rivals)]
    table = pd.DataFrame(
        {"Default": by_set["default"], "Best peer": theirs.min(axis=1), "Which": theirs.idxmin(axis=1)}
    )
    gap = table["Default"] - table["Best peer"]
    return table.loc[gap[gap > 0].sort_values(ascending=False).index].rename_axis(f"{figure} on")


def large_sets(figures: pd.DataFrame, tables: Sequence[Table]) -> pd.DataFrame:
    """Soft cuts must not blur sharp thresholds: on a large set we allow a quarter more than J48's error, plus 0.3."""
    error = figures["Error"].unstack("Learner").loc[[table.name for table in tables if len(table.y) > LARGE]]
    table = pd.DataFrame({"Default": error["default"], "J48": error["J48"], "Bound": 1.25 * error["J48"] + 0.3})
    return table.assign(Kept=(table["Default"] <= table["Bound"]).map({True: "yes", False: "**no**"}))


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--group", default="uci", help="the folder of tables within DATA, or `adult` for the census")
    parser.add_argument("--sets", nargs="+", help="use only these tables")
    parser.add_argument("--learners", nargs="+", help="run only these learners")
    return parser


def chosen(args: argparse.Namespace, learners: Mapping[str, Entry]) -> tuple[dict[str, Entry], list[Table]]:
    """The learners and tables that the command line asks for."""
    tables = [read_adult(args.data)] if args.group == "adult" else read_tables(args.data, args.group)
    tables = [table for table in tables if not args.sets or table.name in args.sets]
    return {name: learners[name] for name in args.learners or learners}, tables


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--csv", type=Path, help="also write the figures of every learner on every set to this file")
    args = parser.parse_args()
    learners, tables = chosen(args, ours() | peers())
    figures, rivals = measure_all(learners, tables), [name for name in learners if name not in ours()]
    if args.csv:
        figures.to_csv(args.csv)
    print_markdown(means(figures))
    if rivals and "default" in learners:
        print_markdown(duels(figures, rivals))
        for figure in ("Error", "AURC"):
            print_markdown(losses(figures, rivals, figure))
    if {"default", "J48"} <= set(learners):
        print_markdown(large_sets(figures, tables))


if __name__ == "__main__":
    main()
