"""OpenAI's and Anthropic's batches. Results and requests are halves, joined by `custom_id`."""

from collections.abc import Iterator
from typing import Any

from analyse.fehler import Zeilenfehler
from analyse.importe.funde import Fremdantwort, Fremdfund, Haelfte
from analyse.jsonwerte import ist_gleich
from analyse.protokoll import felder
from analyse.schnittstellen.lesen.serverfehler import fehlertext

LUECKE = "They have no times."
_OHNE_ANFRAGE = (
    "Without their requests they have no questions, tools or limit; put both files into one folder."
)
_OHNE_ERGEBNIS = (
    "Requests without a result count as errors; is a file of results or errors missing?"
)
_ERGEBNISFELDER = ("response", "error", "result")


def erkennt(satz: dict[str, Any]) -> bool:
    return "custom_id" in satz and not satz.keys().isdisjoint((*_ERGEBNISFELDER, "body", "params"))


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    if not (kennung := felder.text("custom_id", satz["custom_id"])):
        raise Zeilenfehler("it has no `custom_id`")
    yield Haelfte(kennung, satz)


def _ergebnis(satz: dict[str, Any]) -> dict[str, Any]:
    if ergebnis := satz.get("result"):
        if ergebnis["type"] == "succeeded":
            return {"antwort": ergebnis["message"]}
        fehler = ergebnis.get("error") or {}
        grund = f": {fehlertext(fehler.get('error', fehler))}" if fehler else ""
        return {"fehler": f"the request is {ergebnis['type']}{grund}"}
    if satz.get("error"):
        return {"fehler": fehlertext(satz["error"])}
    return {"status": satz["response"].get("status_code"), "antwort": satz["response"]["body"]}


def verbinde(saetze: list[dict[str, Any]]) -> Iterator[Fremdfund]:
    """A request without any result is one that failed, so that a missing file of errors shows."""
    ergebnisse = [satz for satz in saetze if not satz.keys().isdisjoint(_ERGEBNISFELDER)]
    anfragen = [satz for satz in saetze if satz.keys().isdisjoint(_ERGEBNISFELDER)]
    koerper = [anfrage.get("params") or anfrage["body"] for anfrage in anfragen]
    if not all(ist_gleich(koerper[0], weiterer) for weiterer in koerper[1:]):
        raise Zeilenfehler(
            "different requests have this `custom_id`; keep batches in folders apart"
        )
    pfad = anfragen[0].get("url", "/v1/messages") if anfragen else None
    if "embeddings" in str(pfad):
        return
    gemeinsam = {"fall": str(saetze[0]["custom_id"]), "zug": 0, "pfad": pfad}
    gemeinsam["anfrage"] = koerper[0] if koerper else None
    fehlende = [{"fehler": "the batch has no result for this request"}] * len(anfragen)
    luecke = _OHNE_ANFRAGE if not anfragen else "" if ergebnisse else _OHNE_ERGEBNIS
    for werte in [*map(_ergebnis, ergebnisse), *fehlende[len(ergebnisse) :]]:
        yield Fremdantwort(werte=gemeinsam | werte, luecke=luecke)
