"""Garbage collection for processes that are this package's own, never for a caller's."""

import atexit
import gc


def sammle_selten() -> None:
    # Imports and judging make hardly any cycles, so looking for them every 700 objects is wasted.
    gc.set_threshold(50_000)
    # The last collection would walk all of polars, which takes longer than a small report.
    atexit.register(gc.freeze)
