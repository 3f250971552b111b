"""The three laws, for every preset."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from random_events import LEARNERS, as_events, assert_same_tree, random_frame

from uchoo_nb import ANY, Events
from uchoo_nb.tree import work

LEARNERS = LEARNERS | {"branching gaps": partial(LEARNERS["default"], missing="branch")}
pytestmark = [
    pytest.mark.parametrize("learner", LEARNERS.values(), ids=list(LEARNERS)),
    pytest.mark.filterwarnings("ignore:The rule in row"),
]
seeds = pytest.mark.parametrize("seed", range(15))


@seeds
def test_events_equal_their_expanded_rows(learner, seed):
    events = as_events(
        random_frame(seed, rows=150, spread=0.2, varied=seed % 2, rules=learner().criterion != "net_gain")
    )
    rows = events.expand()
    model = learner().fit(events)
    assert_same_tree(model, learner().fit(as_events(rows)))
    weighted = pd.DataFrame(model.predict_proba(rows) * rows[["weight"]].to_numpy(), rows.index).groupby(level=0).sum()
    expected = weighted.to_numpy() / events.weights[weighted.index, None]
    assert_allclose(model.predict_proba(events)[weighted.index], expected, atol=1e-9, strict=True, equal_nan=False)


def test_forty_any_cells_are_never_expanded(learner):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(list("abc"), (60, 40))).add_prefix("a").assign(weight=1)
    frame["class"] = np.where(frame.a0 == "a", "A", "B")
    rule = pd.DataFrame([dict.fromkeys(frame, ANY) | {"weight": 3, "class": "B"}])
    model = learner().fit(as_events(pd.concat([frame, rule], ignore_index=True)))
    assert model.leaves().weight.sum() == pytest.approx(63)
    assert model.score(as_events(frame)) == 1


@seeds
def test_weights_equal_repeats(learner, seed):
    frame = random_frame(seed, rows=150, varied=seed % 2, rules=seed % 3 == 0)
    repeated = as_events(frame.loc[frame.index.repeat(frame.weight)].assign(weight=1))
    model = learner().fit(as_events(frame))
    assert_same_tree(model, learner().fit(repeated))
    assert_same_tree(model, learner().fit(repeated.compact()))


@seeds
def test_the_order_of_rows_changes_nothing(learner, seed):
    frame = random_frame(seed, rows=150, varied=seed % 2, rules=seed % 3 == 0)
    assert_same_tree(learner().fit(as_events(frame)), learner().fit(as_events(frame.sample(frac=1, random_state=seed))))


@pytest.mark.parametrize("missing", [0, 0.1])
def test_threads_change_no_bit(learner, missing, monkeypatch):
    given = []
    give_away = work.give_away
    monkeypatch.setattr(work, "give_away", lambda task: given.append(task) or give_away(task))
    monkeypatch.setattr(work, "WORTH_GIVING", 10)
    monkeypatch.setattr(work, "SLICE", 1)
    events = Events.concat([as_events(random_frame(seed, 1500, missing, missing, rules=False)) for seed in range(2)])
    alone, together = learner(n_jobs=1).fit(events), learner(n_jobs=4).fit(events)
    assert len(given) >= 3
    for one, other in zip(alone.fitted_.tree, together.fitted_.tree, strict=True):
        assert_array_equal(one, other, strict=True)
