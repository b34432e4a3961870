"""What each interface tells about itself, and the pieces that several of them share."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Ende
from analyse.fehler import Eingabefehler
from analyse.schnittstellen.bausteine import Koerper as Koerper
from analyse.schnittstellen.bausteine import Verlaufsform, als_objekt
from analyse.schnittstellen.ereignisse import Ereignisse

SYSTEMROLLEN = ("system", "developer")
# Without native tools, the schemas follow the system prompt behind this mark.
WERKZEUGABSCHNITT = "# Tools\n\nThese are the tools, one JSON schema per line:\n"


def ist_system(nachricht: Any) -> bool:
    return als_objekt(nachricht).get("role") in SYSTEMROLLEN


def mit_systemnachricht(anfrage: Koerper, auftakt: str) -> Koerper:
    if not isinstance(nachrichten := anfrage.get("messages"), list):
        raise Eingabefehler("--auftakt: these requests have one prompt text and no system prompt")
    bisher = next(filter(ist_system, nachrichten), {"role": "system"})
    system = {"role": bisher["role"], "content": auftakt}
    return anfrage | {"messages": [system, *(n for n in nachrichten if not ist_system(n))]}


def bearer(schluessel: str | None) -> dict[str, str]:
    return {"authorization": f"Bearer {schluessel}"} if schluessel else {}


def fuer_azure(schluessel: str | None) -> dict[str, str]:
    """Its own keys have a header of their own. An Entra token, which has dots, is a bearer's."""
    eigene = {"api-key": schluessel} if schluessel and "." not in schluessel else {}
    return bearer(schluessel) | eigene


class Adresse(Struct, frozen=True):
    """One way in which an interface's requests are sent."""

    pfade: str  # a pattern for the end of its paths; its group `modell` names the model
    verlangt: tuple[str, ...] = ()  # where other requests go there too, a body has one of these
    neben_v1: bool = False  # they lie beside the server's /v1, not below it
    eigenes_v1: bool = False  # its SDK adds /v1 itself, below a base URL that has none
    kodiert_modell: bool = False  # the model's name is one segment, whatever it holds
    abfrage: Callable[[str], str] = lambda pfad: ""
    kopfzeilen: Callable[[str | None], dict[str, str]] = bearer  # from the key
    anbieter: str = ""  # whose variables its SDK reads; another's key must not be sent here

    def passt_zu(self, anfrage: Koerper) -> bool:
        return not self.verlangt or not anfrage.keys().isdisjoint(self.verlangt)


class Gedaechtnis(Struct, frozen=True):
    """How a server holds the history, and how a request would carry it instead."""

    vorgaenger: tuple[tuple[str, ...], ...]  # where a request has the id of the answer before
    faden: tuple[tuple[str, ...], ...]  # or that of the whole conversation
    eintraege: Callable[[Any], list[Any]]  # what a request adds, as entries of a history
    zug: Callable[[Ereignisse], list[Koerper]]  # and what an answer adds
    vererbt: tuple[str, ...] = ()  # fields that the server remembers too


class Nachladung(Struct, frozen=True):
    """Where an entry of a history offers more tools."""

    art: str  # the entry's type, or with `als_teil` that of a part of it
    pfad: tuple[str, ...]  # from the entry, through any lists
    als_teil: bool = False


class Schnittstelle(Struct, frozen=True, kw_only=True):
    """A plain answer is read as a stream of one event."""

    name: str
    erkennt: Callable[[dict[str, Any]], bool]  # sees the outline of one event
    lies: Callable[[Ereignisse, dict[str, Any]], Antwort]  # sees all events, and that outline
    # In lower case. Gateways mix them, so each holds for all interfaces and is listed once.
    stoppgruende: dict[str, Ende]

    # Where things stand in a request. One without a limit gets it in the last of these places.
    grenze: tuple[tuple[str, ...], ...]
    auftakt: tuple[str, ...] = ()
    gespraech: tuple[str, ...] = ("messages",)
    verlauf: Verlaufsform
    mit_auftakt: Callable[[Koerper, str], Koerper] = mit_systemnachricht
    werkzeugort: tuple[str, ...] = ("tools",)
    # One tool in the interface's shape, from the chat form's `function`; and the list of them.
    werkzeug: Callable[[Koerper], Koerper] = lambda f: {"type": "function", "function": f}
    werkzeugliste: Callable[[list[Koerper]], list[Koerper]] = list
    nachgeladen: tuple[Nachladung, ...] = ()
    gedaechtnis: Gedaechtnis | None = None
    fortsetzung: tuple[str, ...] = ()  # with one of these, it asks for the rest of an answer

    adressen: tuple[Adresse, ...]
    # For a request that was stored without a path: the usual one, if it looks like one of these.
    ueblicher_pfad: Callable[[Koerper], str | None] = lambda anfrage: None


def nach_grund(gruende: dict[Ende, str]) -> dict[str, Ende]:
    """From each end's stop reasons, separated by blanks."""
    return {grund: ende for ende, worte in gruende.items() for grund in worte.split()}


def verbinde(stuecke: list[str]) -> str:
    """The pieces of a stream, with surrogate pairs that were split between events made whole."""
    text = "".join(stuecke)
    if len(stuecke) < 2 or text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
