"""The plots of confusion matrices, threshold curves, risk and coverage, and the sweep."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.pyplot import close
from numpy.testing import assert_allclose

from uchoo_nb import metrics, plots
from uchoo_nb.plots.style import class_colours

NAMES = np.array([r"$\oops$", "<b>yes</b>", "_a very long name that has to be folded over several lines"])
TRUTH = NAMES[np.arange(60) % 3]
ANSWERS = np.where(np.arange(60) % 7, NAMES[np.arange(60) % 4 % 3], None)
SCORES = np.random.default_rng(0).random(60)
CURVE = metrics.threshold_curve(TRUTH, SCORES, pos_label=NAMES[0])
RISK = metrics.risk_coverage(TRUTH, ANSWERS, SCORES)
SWEEP = pd.DataFrame({"leaf_filter": [0, 0.1], "leaves": [9, 3], "answered_weight": [50, 50], "error": [0.2, 0.1]})
SIZES = pd.DataFrame({"max_leaves": [2, 8], "leaves": [2, 5], "error": [0.3, 0.2], "cost": [0.9, 0.6], "coverage": 1})
CURVE_PLOTS = [plots.plot_precision_recall, plots.plot_roc, plots.plot_thresholds]
PLOTS = [
    (plots.plot_confusion, metrics.confusion(TRUTH, ANSWERS), {}),
    (plots.plot_confusion, metrics.confusion(TRUTH, [None] * 60), {}),
    (plots.plot_confusion, metrics.confusion(range(200), range(200)), {}),
    (plots.plot_confusion, metrics.confusion(TRUTH, ANSWERS, labels=NAMES[:1]), {}),
    *((plot, CURVE, {"beta": 2}) for plot in CURVE_PLOTS),
    *((plot, metrics.threshold_curve([label] * 2, [0.5, 0.5]), {}) for plot in CURVE_PLOTS for label in (0, 1)),
    (plots.plot_risk_coverage, RISK, {"labels": NAMES[:1]}),
    (plots.plot_risk_coverage, metrics.risk_coverage([1], [None], [1]), {}),
    (plots.plot_sweep, SWEEP, {}),
    (plots.plot_leaves, SIZES, {"full": 0.5}),
    (plots.plot_leaves, SIZES[:1].assign(error=np.nan), {"score": "error"}),
    (plots.plot_calibration, TRUTH, {"y_score": SCORES, "pos_label": NAMES[0]}),
    (plots.plot_calibration, [0, 0], {"y_score": [0, 0]}),
    (plots.plot_sweep, SWEEP, {"normalize": False}),
    (plots.plot_sweep, SWEEP[:1].assign(error=np.nan), {}),
]


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure()).figure.subplots()


@pytest.mark.filterwarnings("ignore:.* deprecated(,| -) use")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("plot", "subject", "options"), PLOTS)
def test_plots_draw_without_warnings_or_side_effects(plot, subject, options, ax):
    settings = mpl.rcParams.copy()
    assert plot(subject, ax=ax, **options) is ax
    ax.figure.canvas.draw()
    assert mpl.rcParams == settings


def test_names_stay_inside_the_figure():
    ax = plots.plot_confusion(metrics.confusion(TRUTH, ANSWERS))
    ax.figure.canvas.draw()
    assert all(ax.figure.bbox.padded(1).contains(*corner) for corner in ax.get_tightbbox().corners())
    assert [text.get_text().replace("\n", " ") for text in ax.get_yticklabels()] == [*NAMES, "(withheld)"]
    close(ax.figure)


def test_the_steps_enclose_the_average_precision(ax):
    recall, precision = plots.plot_precision_recall(CURVE, ax=ax).lines[0].get_path().vertices.T
    assert_allclose(np.trapezoid(precision, recall), CURVE.average_precision)


def test_the_roc_line_encloses_its_area_in_the_colour_of_its_class(ax):
    curve = metrics.threshold_curve(TRUTH, SCORES, pos_label=NAMES[2])
    line = plots.plot_roc(curve, ax=ax).lines[0]
    assert_allclose(np.trapezoid(line.get_ydata(), line.get_xdata()), curve.roc_auc)
    assert line.get_color() == class_colours(NAMES)[2]


def test_the_sweep_is_scaled_or_raw(ax):
    assert [line.get_ydata().tolist() for line in plots.plot_sweep(SWEEP, ax=ax).lines] == [[1, 0], [1, 1], [1, 0]]
    assert plots.plot_sweep(SWEEP, normalize=False, ax=ax).lines[-1].get_ydata().tolist() == [0.2, 0.1]


def test_the_curve_of_sizes_shows_the_cost_where_there_is_one(ax):
    assert plots.plot_leaves(SIZES, ax=ax).lines[-1].get_ydata().tolist() == [0.9, 0.6]
    assert plots.plot_leaves(SIZES.assign(cost=SIZES["error"]), ax=ax).get_ylabel() == "held-out error"


def test_the_best_threshold_can_be_typed_from_the_legend(ax):
    scores = np.array([0.98512355, 0.98512001, 0.2])
    label = plots.plot_roc(metrics.threshold_curve([1, 0, 0], scores), ax=ax).lines[-1].get_label()
    assert (scores >= float(label.split()[-1])).tolist() == [True, False, False]


def test_long_curves_are_thinned(ax):
    rng = np.random.default_rng(0)
    scores = rng.random(300_000)
    truth = rng.random(len(scores)) < scores
    for plot in CURVE_PLOTS:
        plot(metrics.threshold_curve(truth, scores), ax=ax)
    plots.plot_risk_coverage(metrics.risk_coverage(truth, np.ones_like(truth), scores), ax=ax)
    assert max(len(line.get_xdata()) for line in ax.lines) < 20_000


def test_nothing_to_draw_is_refused(ax):
    empty = [(plot, metrics.threshold_curve([], [])) for plot in CURVE_PLOTS]
    for plot, subject in [*empty, (plots.plot_confusion, metrics.confusion([], [])), (plots.plot_sweep, SWEEP[:0])]:
        with pytest.raises(ValueError, match="nothing to draw"):
            plot(subject, ax=ax)
    with pytest.raises(ValueError, match="a label for each"):
        plots.plot_risk_coverage(RISK, RISK, labels=["one"], ax=ax)


def test_letters_without_a_font_give_one_warning_and_control_characters_none(ax, monkeypatch):
    monkeypatch.setattr(
        "uchoo_nb.plots.style._family_with", lambda letter: None if letter > "\u3000" else "DejaVu Sans"
    )
    names = ["합격", "불합격", "a\x1b[31m"]
    with pytest.warns(UserWarning, match="No installed font.*Install") as caught:
        plots.plot_confusion(metrics.confusion(names, names), ax=ax).figure.canvas.draw()
    assert len(caught) == 1 and ax.get_xticklabels()[0].get_text() == r"a\x1b[31m"
