"""What each interface tells about itself, and the pieces that several of them share."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Ende
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.protokoll.felder import ganzzahl
from analyse.schnittstellen.ereignisse import Ereignisse

SYSTEMROLLEN = ("system", "developer")
MODELLROLLEN = ("assistant", "model")
WERKZEUGROLLEN = ("tool", "function", "ipython")
# Without native tools, the schemas follow the system prompt behind this mark.
WERKZEUGABSCHNITT = "# Tools\n\nThese are the tools, one JSON schema per line:\n"

Koerper = dict[str, Any]


def ist_system(nachricht: Any) -> bool:
    return isinstance(nachricht, dict) and nachricht.get("role") in SYSTEMROLLEN


def mit_systemnachricht(anfrage: Koerper, auftakt: str) -> Koerper:
    if not isinstance(nachrichten := anfrage.get("messages"), list):
        raise Eingabefehler("--auftakt: these requests have one prompt text and no system prompt")
    bisher = next(filter(ist_system, nachrichten), {"role": "system"})
    _, marke, schemata = str(bisher.get("content")).partition(WERKZEUGABSCHNITT)
    system = {
        "role": bisher["role"],
        "content": f"{auftakt}\n\n{marke}{schemata}" if marke else auftakt,
    }
    return anfrage | {"messages": [system, *(n for n in nachrichten if not ist_system(n))]}


def bearer(schluessel: str | None) -> dict[str, str]:
    return {"authorization": f"Bearer {schluessel}"} if schluessel else {}


class Schnittstelle(Struct, frozen=True, kw_only=True):
    """A plain answer is read as a stream of one event."""

    name: str
    erkennt: Callable[[dict[str, Any]], bool]  # sees the outline of one event
    lies: Callable[[Ereignisse, dict[str, Any]], Antwort]  # sees all events, and that outline
    stoppgruende: dict[str, Ende]  # in lower case, without the normal ones

    # Where things stand in a request. One without a limit gets it in the last of these places.
    grenze: tuple[tuple[str, ...], ...]
    auftakt: tuple[str, ...] = ()
    gespraech: tuple[str, ...] = ("messages",)
    mit_auftakt: Callable[[Koerper, str], Koerper] = mit_systemnachricht
    # One tool in the interface's shape, from the chat form's `function`; and the list of them.
    werkzeug: Callable[[Koerper], Koerper] = lambda f: {"type": "function", "function": f}
    werkzeugliste: Callable[[list[Koerper]], list[Koerper]] = list
    # Where the server holds the history: the id of the answer before, or of the whole conversation.
    vorgaenger: tuple[tuple[str, ...], ...] = ()
    faden: tuple[tuple[str, ...], ...] = ()

    # How a request is sent.
    pfade: str  # a pattern for the end of its paths
    neben_v1: bool = False  # they lie beside the server's /v1, not below it
    eigenes_v1: bool = False  # its SDK adds /v1 itself, below a base URL that has none
    modell_im_pfad: str | None = None  # a pattern for the model's name, if the path has it
    abfrage: Callable[[str], str] = lambda pfad: ""
    kopfzeilen: Callable[[str | None], dict[str, str]] = bearer  # from the key


def tokens(verbrauch: Any, *namen: str) -> int | None:
    """The sum of these counts in a usage object. An unreadable one must not cost the answer."""
    summe = None
    for name in namen if isinstance(verbrauch, dict) else ():
        try:
            anzahl = n if type(n := verbrauch.get(name)) is int else ganzzahl(name, n)
        except Zeilenfehler:
            return None
        summe = summe if anzahl is None else (summe or 0) + anzahl
    return summe


def verbinde(stuecke: list[str]) -> str:
    """The pieces of a stream, with surrogate pairs that were split between events made whole."""
    text = "".join(stuecke)
    if len(stuecke) < 2 or text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
