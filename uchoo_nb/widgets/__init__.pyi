from .editor import EventEditor as EventEditor
from .filter import FilterExplorer as FilterExplorer
from .paradox import AccuracyParadox as AccuracyParadox
from .threshold import ThresholdExplorer as ThresholdExplorer
from .tree import TreeExplorer as TreeExplorer
