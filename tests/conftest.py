"""Settings that must be in place before matplotlib is imported."""

import os

os.environ.setdefault("MPLBACKEND", "agg")
