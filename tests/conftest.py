"""Settings that must be in place before Numba and matplotlib are imported."""

import hashlib
import os
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "uchoo_nb"

# Numba notices an edit only in a kernel's own file, so each state of the kernels gets a cache of its own.
sources = [path.read_bytes() for path in sorted(PACKAGE.rglob("*.py"))]
digest = hashlib.sha256(b"".join(text for text in sources if b"compiled import" in text or b"numba" in text))
os.environ.setdefault("NUMBA_CACHE_DIR", str(PACKAGE.parent / ".numba_cache" / digest.hexdigest()[:16]))
os.environ.setdefault("MPLBACKEND", "agg")
