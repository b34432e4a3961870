"""Record and replay model exchanges. These two transports are the whole public API."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

__all__ = ["transport", "wiedergabe"]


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


def wiedergabe(lauf: str | os.PathLike[str], *, maskiere: str | Iterable[str] | None = None) -> Any:
    """A transport that answers from the protocol `lauf`, or `DATEI:TAG`, and opens no connection.

    It fits the same clients. A request that was not recorded gets a 404 that shows its difference.
    """
    from analyse.erwartung.projektdatei import lies_vorgaben
    from aufnahme.abspielen.transport import Abspieler

    return Abspieler(os.fspath(lauf), lies_vorgaben().regeln(maskiere=maskiere).maskiere)
