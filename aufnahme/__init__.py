"""Record model exchanges. `transport` is the whole public API; the rest is the command line."""

import os
from collections.abc import Mapping
from typing import Any

__all__ = ["transport"]


def transport(
    ziel: str | os.PathLike[str],
    *,
    tag: str | None = None,
    meta: Mapping[str, str] | None = None,
    innen: Any = None,
) -> Any:
    """A transport that appends every model request of its client to the protocol `ziel`.

    It fits the clients of httpx and httpx2, sync and async. `innen` is the transport that does
    the sending, where the library's default will not do.
    """
    from aufnahme.mitschnitt.transport import Transport, mitschnitt_fuer

    return Transport(
        mitschnitt_fuer(os.path.abspath(ziel), tag, tuple((meta or {}).items())), innen
    )
