"""Threads, processes, a Dask cluster and a database give the results of one plain call."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import duckdb
import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster, get_task_stream
from sklearn.model_selection import GridSearchCV

from uchoo_nb import ANY, Events, UChooClassifier, about, cross_decide, load_dataset, sweep_leaf_filter


def fit_and_predict(seed):
    """The probabilities of a fit that is large enough to use threads, and how many this thread started for it."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(30_000, 8))
    y = X[:, 0] * X[:, 1] + rng.normal(size=len(X)) / 4 > 0
    before = len(started)
    proba = UChooClassifier().fit(X, y).predict_proba(X)
    return proba, started[before:].count(threading.get_ident())


started = []


def counting_threads(job, seeds):
    """Runs `job` on each seed, and notes meanwhile which threads start others."""
    start = threading.Thread.start
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threading.Thread, "start", lambda thread: (started.append(threading.get_ident()), start(thread)))
        return job(seeds)


def in_worker(seed):
    return counting_threads(fit_and_predict, seed)


@pytest.fixture(scope="module")
def alone():
    """Made in the main thread, and so before any fork."""
    return [in_worker(seed) for seed in range(4)]


def assert_same_without_more_threads(results, alone):
    for (proba, threads), (expected, _) in zip(results, alone, strict=True):
        np.testing.assert_array_equal(proba, expected)
        assert threads == 0


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="there is one core")
def test_a_fit_on_its_own_uses_threads(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert in_worker(0)[1] > 0


def test_fits_in_several_threads_at_once(alone):
    with ThreadPoolExecutor(4) as pool:
        assert_same_without_more_threads(
            counting_threads(lambda seeds: list(pool.map(fit_and_predict, seeds)), range(4)), alone
        )


def test_one_model_and_one_table_serve_several_threads():
    events = load_dataset("digits")
    model = UChooClassifier().fit(events)
    with ThreadPoolExecutor(4) as pool:
        decisions = pd.concat(
            pool.map(lambda start: model.decide(events[start : start + 50]), range(0, len(events), 50))
        )
    pd.testing.assert_frame_equal(decisions, model.decide(events))


@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_fits_in_worker_processes(method, alone):
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert_same_without_more_threads(pool.map(in_worker, range(4), timeout=120), alone)


@pytest.fixture(scope="module")
def client():
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        yield client


def cross_validate(n_jobs):
    wine = load_dataset("wine")
    rule = dict.fromkeys(wine.attributes, ANY) | {"alcohol": about(14, 0.3), "class": {"class_0": 3, "class_2": 1}}
    rules = Events.from_frame(pd.DataFrame([rule]), "class")
    return cross_decide(UChooClassifier(), wine, rules=rules, leaf_filter=0.05, n_jobs=n_jobs)


def sweep(n_jobs):
    return sweep_leaf_filter(UChooClassifier.paper(), load_dataset("titanic"), holdout="instances", n_jobs=n_jobs)


def grid_search(n_jobs):
    events = load_dataset("tic-tac-toe")
    search = GridSearchCV(UChooClassifier(), {"min_leaf_weight": [2, 20]}, n_jobs=n_jobs).fit(events, events.labels)
    return pd.DataFrame(search.cv_results_).filter(like="test_score")


@pytest.mark.parametrize("experiment", [cross_validate, sweep, grid_search])
def test_a_dask_cluster_gives_the_local_results(client, experiment):
    expected = experiment(1)
    with joblib.parallel_config(backend="dask"), get_task_stream(client) as stream:
        result = experiment(None)
    pd.testing.assert_frame_equal(result, expected, check_exact=True)
    assert any(task["status"] == "OK" and "batch" in str(task["key"]) for task in stream.data)


@pytest.mark.parametrize("learner", [UChooClassifier, UChooClassifier.paper, UChooClassifier.c45])
def test_counts_from_a_group_by_give_the_same_tree(learner):
    rng, size = np.random.default_rng(0), 20_000
    log = pd.DataFrame(
        {"hour": rng.integers(0, 24, size), "line": rng.choice(list("abc"), size), "new": rng.random(size) < 0.3}
    )
    late = rng.random(size) < 0.1 + 0.6 * (log["hour"] > 16) * (log["line"] == "b") + 0.2 * log["new"]
    log = log.convert_dtypes().mask(rng.random(log.shape) < 0.05).assign(late=late)
    with duckdb.connect() as database:
        database.register("log", pa.Table.from_pandas(log))  # DuckDB takes a gap in pandas 2's strings for text
        counts = database.sql("SELECT *, count(*) AS n FROM log GROUP BY ALL").df()
    grouped, plain = (
        learner().fit(Events.from_frame(counts, "late", weight="n")),
        learner().fit(Events.from_frame(log, "late")),
    )
    assert len(counts) < size / 20 and grouped.n_leaves_ > 2
    assert grouped.to_text() == plain.to_text()
    np.testing.assert_allclose(grouped.predict_proba(log), plain.predict_proba(log), atol=1e-9)
