"""Which interface a URL path belongs to, and how such a path sits below a server's base URL."""

import re
from typing import Any

from analyse.schnittstellen.antwort import SCHNITTSTELLEN
from analyse.schnittstellen.chat import CHAT, CHATPFAD
from analyse.schnittstellen.schnittstelle import Schnittstelle

_MODELLPFAD = re.compile(rf"(?:{'|'.join(s.pfade for s in SCHNITTSTELLEN)})(?=/?$)")


def modellpfad(pfad: str) -> str | None:
    """The part of a path that names a model's interface, without the server's own prefix."""
    treffer = _MODELLPFAD.search(pfad)
    return treffer[0] if treffer else None


def schnittstelle_von(pfad: str) -> Schnittstelle:
    ende = modellpfad(pfad) or ""
    return next((s for s in SCHNITTSTELLEN if re.fullmatch(s.pfade, ende)), CHAT)


def ueblicher_pfad(anfrage: dict[str, Any]) -> str:
    """For a line that has none."""
    werkzeuge = anfrage.get("tools")
    if isinstance(werkzeuge, list) and any(
        isinstance(w, dict) and "input_schema" in w for w in werkzeuge
    ):
        return "/v1/messages"
    return "/v1/responses" if "input" in anfrage else f"/v1{CHATPFAD}"


def aufgenommener_pfad_unter(pfad: str, basis: str) -> str:
    if not (basis and (ende := modellpfad(pfad))):
        return pfad
    return (basis.removesuffix("/v1") if schnittstelle_von(pfad).neben_v1 else basis) + ende


def gesendeter_pfad_unter(pfad: str, basis: str) -> str:
    """An application's base URL may end in the server's path, in /v1, or in neither."""
    if f"{pfad}/".startswith(f"{basis}/"):
        return pfad
    behaelt_v1 = schnittstelle_von(pfad).eigenes_v1 and not re.search(r"/v\d[^/]*(?:/|$)", basis)
    return basis + (pfad[3:] if pfad.startswith("/v1/") and not behaelt_v1 else pfad)
