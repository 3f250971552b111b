from . import metrics as metrics
from . import plots as plots
from . import widgets as widgets
from .data.cells import ANY as ANY
from .data.cells import MISSING as MISSING
from .data.cells import about as about
from .data.cells import above as above
from .data.cells import below as below
from .data.cells import between as between
from .data.datasets import load_dataset as load_dataset
from .data.events import Events as Events
from .experiments.comparison import compare as compare
from .experiments.cross import cross_decide as cross_decide
from .experiments.sizes import sweep_leaves as sweep_leaves
from .experiments.sweep import best_leaf_filter as best_leaf_filter
from .experiments.sweep import sweep_leaf_filter as sweep_leaf_filter
from .files.read import read_events as read_events
from .model.estimator.classifier import UChooClassifier as UChooClassifier
from .model.estimator.classifier import load_model as load_model
from .model.estimator.gains import gain_table as gain_table
from .model.rules.reading import RuleWarning as RuleWarning
from .model.summaries.summary import summarize as summarize

__version__: str
