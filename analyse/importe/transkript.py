"""A whole conversation per record, as in fine-tuning files: `messages`, and perhaps `tools`.

Each message of the model is one answer. With an id or an outcome, the record is one round. Else it
is divided and named as the proxy would have done, so that it pairs with a recording.
"""

import re
from collections.abc import Iterator
from typing import Any

from analyse.begriffe import Rolle
from analyse.erwartung.erfolg import UEBLICHE
from analyse.erwartung.fallfelder import pruefe_schreibweise
from analyse.erwartung.rundenziel import ZIELFELDER
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import geheime_um
from analyse.grenzen import pruefe_tiefe
from analyse.importe import sharegpt
from analyse.importe.ausgang import ausgangsfelder
from analyse.importe.funde import Fremdfund, Fremdgespraech, Gespraechsschritt
from analyse.importe.gespraechsbau import OHNE_ANTWORT, Gespraechsbau
from analyse.jsonwerte import als_text
from analyse.protokoll import felder
from analyse.schnittstellen.bausteine import als_objekt
from analyse.schnittstellen.lesen.bauplan import INNENFELDER, ROLLEN, rolle_von
from analyse.schnittstellen.lesen.nachrichten import lies_nachricht

_KENNFELDER = (
    "fall",
    "id",
    "case_id",
    "task_id",
    "custom_id",
    "sample_id",
    "conversation_id",
    "dialog_id",
    "thread_id",
    "session_id",
    "trace_id",
    "uuid",
)
# Many conversations share these.
_KEINE_KENNFELDER = re.compile(
    r"(user|customer|account|tenant|model|org\w*|project|run|batch|experiment|dataset|agent)_id"
)
_UEBERNOMMEN = ("tag", "stufe", "runde", "aufgabe", "reihenfolge", *ZIELFELDER)
_ANFRAGEFELDER = ("model", "tools", "functions", "system", "parallel_tool_calls")
# With one of these, `messages` is only the request of an answer that stands beside it.
_ANTWORTFELDER = ("antwort", "roh_inhalt", "ist", "aufrufe", "fehler", "finish_reason", "response")
_FELDER = {"messages", "soll", *_KENNFELDER, *_UEBERNOMMEN, *_ANFRAGEFELDER, *_ANTWORTFELDER}
_BEIWERK = ("role", "name", "id", "tool_call_id", "type", "weight", "timestamp")
_AUFRUFFELD = re.compile(r"(tool|function)_?calls?", re.IGNORECASE)


def erkennt(satz: dict[str, Any]) -> bool:
    namen = {name.strip().lower() for name in satz}
    return "messages" in namen and namen.isdisjoint(_ANTWORTFELDER)


def _mit_aufrufliste(nachricht: dict[str, Any]) -> dict[str, Any]:
    """A file may spell the field in another way, and have the calls as JSON text."""
    namen = [name for name in nachricht if _AUFRUFFELD.fullmatch(name)]
    aufrufe = felder.struktur("tool_calls", next(filter(None, map(nachricht.get, namen)), None))
    if isinstance(aufrufe, list) and not all(isinstance(aufruf, dict) for aufruf in aufrufe):
        raise Zeilenfehler("`tool_calls` must be a list of calls")
    return nachricht | dict.fromkeys(namen) | {"tool_calls": aufrufe}


def _mit_bekannter_rolle(nachricht: Any) -> dict[str, Any]:
    """An unknown role may be the model's, and an unknown field may have its words or calls."""
    if not (isinstance(nachricht, dict) and isinstance(nachricht.get("role"), str)):
        namen = als_text(list(als_objekt(nachricht)))[:60]  # a value could be a credential
        raise Zeilenfehler(f"expected a message with a `role`, found the keys {namen}")
    if (rolle := nachricht["role"].strip().lower()) not in ROLLEN:
        raise Zeilenfehler(f"the role {als_text(rolle)[:60]} is none of {', '.join(ROLLEN)}")
    leer = INNENFELDER.isdisjoint(nachricht) and not any(map(_AUFRUFFELD.fullmatch, nachricht))
    if leer and (fremde := [n for n, wert in nachricht.items() if wert and n not in _BEIWERK]):
        raise Zeilenfehler(f"a message has no `content`, but the keys {als_text(fremde)[:60]}")
    return nachricht | {"role": rolle}


def lies_nachrichten(wert: Any) -> list[dict[str, Any]]:
    if not isinstance(wert, list):
        raise Zeilenfehler("the messages must be a list")
    return list(map(_mit_bekannter_rolle, wert))


def schritte_in(nachrichten: list[dict[str, Any]], mit_flaggen: bool) -> list[Gespraechsschritt]:
    bau = Gespraechsbau()
    bau.mit_flaggen = mit_flaggen
    for eintrag in nachrichten:
        gelesen = _mit_aufrufliste(eintrag) if rolle_von(eintrag) is Rolle.MODELL else eintrag
        bau.nimm(lies_nachricht(gelesen, streng=True), eintrag)
    if not (schritte := bau.schritte()):
        raise Zeilenfehler("the conversation has no message of the role assistant")
    return schritte


def _kennung(satz: dict[str, Any]) -> str | None:
    nach_name = {re.sub(r"(?<=[a-z])(?=I[dD]$)", "_", n).lower(): w for n, w in satz.items()}
    andere = [n for n in nach_name if n.endswith("_id") and not _KEINE_KENNFELDER.fullmatch(n)]
    werte = (felder.text(name, nach_name.get(name)) for name in (*_KENNFELDER, *andere))
    return next(filter(None, werte), None)


def lies(roh: dict[str, Any], mit_flaggen: bool = True) -> Iterator[Fremdfund]:
    pruefe_tiefe(satz := felder.mit_bekannten_namen(roh, _FELDER))
    eintraege = felder.struktur("messages", satz.pop("messages"))
    if isinstance(eintraege, list):
        eintraege = list(map(sharegpt.in_chatform, eintraege))
    nachrichten = lies_nachrichten(eintraege)
    pruefe_schreibweise(satz.keys())
    werte = {name: satz[name] for name in (*_UEBERNOMMEN, "soll") if satz.get(name) is not None}
    fremde = {n: w for n, w in satz.items() if n not in _FELDER and not n.lower().endswith("_id")}
    if ausgang := ausgangsfelder(fremde):
        werte |= {"veroeffentlicht": ausgang, "referenz": False if "soll_gesamt" in werte else None}
    # An expectation or an outcome is of the whole record, and so makes one round of it too.
    ganz = not ausgang.keys().isdisjoint(UEBLICHE)
    if (kennung := _kennung(satz)) or ganz or not werte.keys().isdisjoint(("soll", *ZIELFELDER)):
        werte |= {"fall": kennung, "zug": 0}
    werte["anfrage"] = {name: satz[name] for name in _ANFRAGEFELDER if satz.get(name) is not None}
    if ganz and Rolle.MODELL not in map(rolle_von, nachrichten):
        schritte = [Gespraechsschritt({"fehler": OHNE_ANTWORT}, range(len(nachrichten)))]
    elif (schritte := schritte_in(nachrichten, mit_flaggen))[1:] and "soll" in werte:
        raise Zeilenfehler("`soll` is for one answer; a conversation takes `soll_gesamt`")
    yield Fremdgespraech(
        werte=werte,
        nachrichten=nachrichten,
        schritte=schritte,
        geheime=geheime_um(einstellungen=satz),
    )
