"""BFCL's multi-turn results. A line is a conversation, and the score file has its outcome."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analyse.begriffe import Fortgang
from analyse.fehler import Eingabefehler
from analyse.grenzen import pruefe_tiefe
from analyse.importe.bfcl_dateien import eintraege, scores_zu
from analyse.importe.funde import (
    FORMFEHLER,
    Beilage,
    Fremdantwort,
    Fremdfund,
    Fremdgespraech,
    schaden_durch,
)
from analyse.importe.nachbau import chataufruf, chatergebnis, json_oder_text
from analyse.importe.transkript import lies_nachrichten, schritte_in
from analyse.protokoll.format import objekt_in
from analyse.protokoll.quelle import oeffne
from analyse.protokoll.satz import ist_leer

LUECKE = "There are no stop reasons and no tools, and mostly no words."
_FRAGE = "begin_of_turn_query"
_ZAHLEN = {
    "tokens_ein": "input_token_count",
    "tokens_aus": "output_token_count",
    "dauer_s": "latency",
}


def _zuege(satz: dict[str, Any]) -> list[dict[str, Any]]:
    """The user's turns. Between them stand the states of the tools."""
    log = satz["inference_log"] if isinstance(satz.get("inference_log"), list) else []
    return [zug for zug in log if isinstance(zug, dict) and _FRAGE in zug]


def erkennt(satz: dict[str, Any]) -> bool:
    if not {"id", "result"} <= satz.keys():
        return False
    return str(satz["id"]).startswith("multi_turn_") or bool(_zuege(satz))


def _gescheiterte(scores: Path, ergebnisse: str) -> dict[str, Any]:
    """It lists only the failures. Unless it is whole, what it leaves out need not have passed."""
    summe, *zeilen = (eintrag for _, eintrag in eintraege(scores))
    gescheiterte = {
        str(zeile["id"]): (zeile["error"] if "error_type" not in zeile else zeile).get("error_type")
        for zeile in zeilen
    }
    if len(gescheiterte) != (soll := summe["total_count"] - summe["correct_count"]):
        raise Eingabefehler(f"{scores}: lists {len(gescheiterte):,} of its {soll:,} failures")
    bewertete = {str(z["id"]): z.get("model_result_raw", z.get("model_result")) for z in zeilen}
    with oeffne(ergebnisse) as quelle:
        anzahl = 0
        for roh in quelle.alle_zeilen():
            anzahl += not ist_leer(roh)
            satz = objekt_in(quelle.als_utf8(roh))
            # Results that were generated again leave the old score file where it was.
            if bewertete.get(fall := str(satz.get("id"))) not in (None, satz.get("result")):
                raise Eingabefehler(f"{scores}: scores another result of {fall}")
    if anzahl > summe["total_count"]:
        raise Eingabefehler(f"{scores}: scores {summe['total_count']:,} of {anzahl:,} results")
    return gescheiterte


def beilage(datei: str) -> Beilage:
    if (scores := scores_zu(Path(datei))) is None:
        return Beilage(luecke="Without its score file, there are no outcomes.")
    try:
        return Beilage([str(scores)], {"gescheiterte": _gescheiterte(scores, datei)})
    except Eingabefehler as fehler:
        grund = str(fehler)
    except FORMFEHLER as fehler:
        grund = f"{scores}: {schaden_durch(fehler).grund}"
    return Beilage([str(scores)], luecke=f"There are no outcomes, because of {grund}.")


def _nachrichten(schritt: list[dict[str, Any]], nummer: int) -> Iterator[dict[str, Any]]:
    """A native answer is kept as its calls alone, each an object from name to arguments."""
    (antwort,) = (eintrag["content"] for eintrag in schritt if eintrag["role"] == "assistant")
    if isinstance(antwort, list) and all(isinstance(a, dict) and len(a) == 1 for a in antwort):
        paare = enumerate(paar for aufruf in antwort for paar in aufruf.items())
        aufrufe = [chataufruf(f"call_{nummer}_{n}", *paar) for n, paar in paare]
        yield {"role": "assistant", "content": None, "tool_calls": aufrufe or None}
    else:
        aufrufe = []
        yield {"role": "assistant", "content": json_oder_text(antwort or "")}
    kennungen = (aufruf["id"] for aufruf in aufrufe)
    for eintrag in (eintrag for eintrag in schritt if eintrag["role"] == "tool"):
        yield chatergebnis(next(kennungen, None), json_oder_text(eintrag["content"]), False)


def _gespraech(satz: dict[str, Any], werte: dict[str, Any]) -> Fremdgespraech:
    nachrichten: list[dict[str, Any]] = []
    eintraege: list[list[dict[str, Any]]] = []
    for zug in _zuege(satz):
        nachrichten += lies_nachrichten(zug[_FRAGE])
        for schritt in (wert for name, wert in zug.items() if name.startswith("step_")):
            nachrichten += _nachrichten(schritt, len(eintraege))
            eintraege.append(schritt)
    schritte = schritte_in(nachrichten, mit_flaggen=False)
    for schritt in schritte:
        if nachrichten[stelle := len(schritt.verlauf)]["content"] is None:
            schritt.werte["roh_inhalt"] = None
        # After a broken call, a question would otherwise pass for a reminder.
        if nachrichten[stelle - 1]["role"] == "user":
            schritt.werte["gefragt"] = 1
    for name, feld in _ZAHLEN.items():
        if len(zahlen := [z for zug in satz.get(feld) or () for z in zug]) == len(schritte):
            for schritt, zahl in zip(schritte, zahlen, strict=True):
                schritt.werte[name] = zahl
    letzter = eintraege[-1][-1]
    gestoppt = letzter["role"] == "handler_log" and "forced to quit" in letzter["content"]
    schritte[-1].werte["fortgang"] = Fortgang.GESTOPPT if gestoppt else Fortgang.BEENDET
    return Fremdgespraech(werte=werte, nachrichten=nachrichten, schritte=schritte)


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    pruefe_tiefe(satz)
    fall = str(satz["id"])
    werte = {"fall": fall, "stufe": fall.rpartition("_")[0], "zug": 0, "nachgebaut": "bfcl"}
    if (gescheiterte := satz.get("gescheiterte")) is not None:
        werte["veroeffentlicht"] = {
            "gelungen": fall not in gescheiterte,
            "error_type": gescheiterte.get(fall),
        }
    if isinstance(satz["result"], str):
        # An entry that raised keeps only the message.
        yield Fremdantwort(werte=werte | {"fehler": satz["result"] or "the request failed"})
    else:
        yield _gespraech(satz, werte)
