"""Which interface a URL belongs to, which model it names, and how it sits below a base URL."""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from msgspec import Struct

from analyse.schnittstellen.anbieter.chat import CHAT, CHATPFAD
from analyse.schnittstellen.lesen.antwort import SCHNITTSTELLEN
from analyse.schnittstellen.schnittstelle import Adresse, Schnittstelle

_MUSTER = [(s, a, re.compile(f"{a.pfade}(?=/?$)")) for s in SCHNITTSTELLEN for a in s.adressen]
# The Assistants' threads, and Vertex's counter of tokens.
_KEIN_MODELL = re.compile(r"/threads/[^/]+/messages|/count-tokens:")
# Where in a cloud the model is, right before the interface's part of a path.
_WOLKENORT = re.compile(r"(/projects/[^/]+)?(/locations/[^/]+)?(/publishers/[^/]+)?$")
_SAMMLUNG = re.compile(r"(?:publishers/[^/]+/)?(?:models|tunedModels|endpoints)/$")
_VERSION = re.compile(r"/v\d[^/]*(?=/|$)")
# All else in a query may be a credential.
_DAUERHAFT = ("api-version",)


class Modellpfad(Struct, frozen=True):
    """A path in its parts. `ort` is Azure's deployment; other servers have `ende` without it."""

    schnittstelle: Schnittstelle
    adresse: Adresse
    davor: str
    ort: str
    ende: str
    modell: slice | None  # in the whole path


@lru_cache(maxsize=256)
def zerlege_pfad(pfad: str) -> Modellpfad | None:
    alle = [(s, a, treffer) for s, a, muster in _MUSTER if (treffer := muster.search(pfad))]
    if not alle or _KEIN_MODELL.search(pfad):
        return None
    schnittstelle, adresse, treffer = min(alle, key=lambda fund: fund[2].start())
    ort = (gruppen := treffer.groupdict()).get("ort", "")
    modell = slice(*treffer.span("modell")) if "modell" in gruppen else None
    davor, ende = pfad[: treffer.start()], treffer[0].removeprefix(ort)
    return Modellpfad(schnittstelle, adresse, davor, ort, ende, modell)


def modellpfad(pfad: str) -> str | None:
    """The part of a path that names a model's interface, without the server's own prefix."""
    return teile.ende if (teile := zerlege_pfad(pfad)) else None


def schnittstelle_von(pfad: str) -> Schnittstelle:
    return teile.schnittstelle if (teile := zerlege_pfad(pfad)) else CHAT


def adresse_von(pfad: str) -> Adresse:
    return teile.adresse if (teile := zerlege_pfad(pfad)) else CHAT.adressen[0]


def modell_in(pfad: str) -> str | None:
    teile = zerlege_pfad(pfad)
    return unquote(pfad[teile.modell]) if teile and teile.modell else None


def mit_modell(pfad: str, modell: str) -> str:
    """Google's names may say their kind, as `tunedModels/NAME` does, which then changes too."""
    if not ((teile := zerlege_pfad(pfad)) and teile.modell):
        return pfad
    davor = pfad[: teile.modell.start]
    return (
        (_SAMMLUNG.sub("", davor) if "/" in modell else davor) + modell + pfad[teile.modell.stop :]
    )


def kodierter_pfad(pfad: str) -> str:
    """As it goes over the wire."""
    if adresse_von(pfad).kodiert_modell and (modell := modell_in(pfad)):
        return mit_modell(pfad, quote(modell, safe=""))
    return pfad


def dauerhafte_abfrage(url: str) -> str | None:
    """What a request needs of its URL's query to be sent again."""
    paare = parse_qsl(urlsplit(url).query)
    return urlencode({name: wert for name, wert in paare if name in _DAUERHAFT}) or None


def ueblicher_pfad(anfrage: dict[str, Any]) -> str:
    """For a line that has none."""
    pfade = (schnittstelle.ueblicher_pfad(anfrage) for schnittstelle in SCHNITTSTELLEN)
    return next(filter(None, pfade), f"/v1{CHATPFAD}")


def _ort_unter(teile: Modellpfad, basis: str) -> str:
    """What the base URL leaves open of the model's place in a cloud. Other servers have none."""
    if teile.ort:
        return teile.ort if basis in (teile.davor, "/openai") else ""
    ort = _WOLKENORT.search(teile.davor)
    stufen = [stufe for stufe in (ort.groups() if ort else ()) if stufe]
    derselbe_server = f"{teile.davor}/".startswith(f"{basis}/")
    if not (derselbe_server or "/projects/" in basis or teile.ende.endswith("awPredict")):
        return ""
    return "".join(stufe for stufe in stufen if stufe.rpartition("/")[0] + "/" not in basis)


def aufgenommener_pfad_unter(pfad: str, basis: str) -> str:
    if not (basis and (teile := zerlege_pfad(pfad))):
        return pfad
    if teile.adresse.neben_v1:
        return basis.removesuffix("/v1").removesuffix("/v2") + teile.ende
    return basis + _ort_unter(teile, basis) + teile.ende


def nennt_eigenes_modell(basis: str, pfad: str) -> bool:
    """Whether a base URL goes to another of Azure's deployments than this recorded path did."""
    return modell_in(basis + CHATPFAD) not in (None, modell_in(pfad))


def kennt_abfrage(basis: str, pfad: str) -> bool:
    """A recorded `api-version` is for a server without a version in its paths, or the same."""
    return not _VERSION.search(basis) or bool(_VERSION.search(pfad))


def gesendeter_pfad_unter(pfad: str, basis: str) -> str:
    """An application's base URL may end in the server's path, in /v1, or in neither."""
    if f"{pfad}/".startswith(f"{basis}/"):
        return pfad
    behaelt_v1 = adresse_von(pfad).eigenes_v1 and not _VERSION.search(basis)
    return basis + (pfad[3:] if pfad.startswith("/v1/") and not behaelt_v1 else pfad)
