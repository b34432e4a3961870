"""A whole conversation per record, as in fine-tuning files: `messages`, and perhaps `tools`.

Each message of the model is one answer. With an id, the record is one round. Without one, it is
divided and named as the proxy would have done, so that it pairs with a recording.
"""

import re
from collections.abc import Iterator
from typing import Any

from analyse.erwartung.fallfelder import pruefe_schreibweise
from analyse.erwartung.rundenziel import ZIELFELDER
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import geheime_um
from analyse.grenzen import pruefe_tiefe
from analyse.importe.funde import Fremdfund, Fremdgespraech, Gespraechsschritt
from analyse.importe.nachbau import ergebnisfelder, ist_fehler
from analyse.jsonwerte import als_text
from analyse.protokoll import felder
from analyse.protokoll.aufrufe import rohaufruf
from analyse.schnittstellen.lesen.verlauf import ergebnisse_in, ordne_zu
from analyse.schnittstellen.schnittstelle import MODELLROLLEN, SYSTEMROLLEN, WERKZEUGROLLEN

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
_AUFRUFFELD = re.compile(r"(tool|function)_?calls?", re.IGNORECASE)
_ROLLEN = (*SYSTEMROLLEN, "user", *MODELLROLLEN, *WERKZEUGROLLEN)
_OHNE_AUFRUF = ("text", "output_text", "refusal", "thinking", "redacted_thinking", "reasoning")


def erkennt(satz: dict[str, Any]) -> bool:
    namen = {name.strip().lower() for name in satz}
    return "messages" in namen and namen.isdisjoint(_ANTWORTFELDER)


def _bloecke(nachricht: dict[str, Any]) -> list[dict[str, Any]]:
    inhalt = nachricht.get("content") or nachricht.get("refusal") or []
    teile = inhalt if isinstance(inhalt, list) else [inhalt]
    bloecke = [{"text": teil} if isinstance(teil, str) else teil for teil in teile]
    # A call in a form that is not known must not pass for words.
    for block in [*bloecke, *([nachricht["parts"]] if "parts" in nachricht else [])]:
        art = isinstance(block, dict) and block.get("type", "text" if "text" in block else None)
        if art not in (*_OHNE_AUFRUF, "tool_use"):
            raise Zeilenfehler(f"the model's message has the unknown part {als_text(block)[:60]}")
    return bloecke


def _antwort(nachricht: dict[str, Any], danach: list[Any]) -> dict[str, Any]:
    bloecke = _bloecke(nachricht)
    gerufene = (wert for name, wert in nachricht.items() if wert and _AUFRUFFELD.fullmatch(name))
    eintraege = felder.struktur("tool_calls", next(gerufene, None)) or []
    eintraege = eintraege if isinstance(eintraege, list) else [eintraege]
    eintraege += (b | {"arguments": b.get("input")} for b in bloecke if b.get("type") == "tool_use")
    if not all(isinstance(eintrag, dict) for eintrag in eintraege):
        raise Zeilenfehler("`tool_calls` must be a list of calls")
    kennungen = [str(e["id"]) if e.get("id") else None for e in eintraege]
    gefundene = list(ergebnisse_in(danach))
    ergebnisse = ordne_zu(kennungen, [], gefundene) if eintraege else gefundene
    gedanken = [nachricht.get("reasoning_content") or nachricht.get("reasoning")]
    gedanken += (
        b.get("thinking") or b.get("text")
        for b in bloecke
        if b.get("type") in ("thinking", "reasoning")
    )
    texte = (
        b.get("text") or b.get("refusal") or ""
        for b in bloecke
        if b.get("type") not in ("thinking", "reasoning")
    )
    return {
        "roh_inhalt": "".join(map(str, texte)),
        "denken": "".join(g for g in gedanken if isinstance(g, str)) or None,
        "aufrufe": [{"name": r.name, "arguments": r.arguments} for r in map(rohaufruf, eintraege)],
        **ergebnisfelder(ergebnisse),
    }


def _mit_bekannter_rolle(nachricht: Any) -> dict[str, Any]:
    """A message of an unknown role may be the model's, and its calls must not go unseen."""
    if not (isinstance(nachricht, dict) and isinstance(nachricht.get("role"), str)):
        raise Zeilenfehler(f"expected a message with a `role`, found {als_text(nachricht)[:60]}")
    if (rolle := nachricht["role"].strip().lower()) not in _ROLLEN:
        raise Zeilenfehler(f"the role {als_text(rolle)[:60]} is none of {', '.join(_ROLLEN)}")
    flagge = {"is_error": True} if rolle in WERKZEUGROLLEN and ist_fehler(nachricht) else {}
    return nachricht | {"role": rolle} | flagge


def lies_nachrichten(wert: Any) -> list[dict[str, Any]]:
    if not isinstance(wert, list):
        raise Zeilenfehler("the messages must be a list")
    return list(map(_mit_bekannter_rolle, wert))


def schritte_in(nachrichten: list[dict[str, Any]]) -> list[Gespraechsschritt]:
    stellen = [n for n, nachricht in enumerate(nachrichten) if nachricht["role"] in MODELLROLLEN]
    if not stellen:
        raise Zeilenfehler("the conversation has no message of the role assistant")
    return [
        Gespraechsschritt(_antwort(nachrichten[von], nachrichten[von + 1 : bis]), range(von))
        for von, bis in zip(stellen, [*stellen[1:], None], strict=True)
    ]


def _kennung(satz: dict[str, Any]) -> str | None:
    nach_name = {re.sub(r"(?<=[a-z])(?=I[dD]$)", "_", n).lower(): w for n, w in satz.items()}
    andere = [n for n in nach_name if n.endswith("_id") and not _KEINE_KENNFELDER.fullmatch(n)]
    werte = (felder.text(name, nach_name.get(name)) for name in (*_KENNFELDER, *andere))
    return next(filter(None, werte), None)


def lies(roh: dict[str, Any]) -> Iterator[Fremdfund]:
    pruefe_tiefe(satz := felder.mit_bekannten_namen(roh, _FELDER))
    nachrichten = lies_nachrichten(felder.struktur("messages", satz.pop("messages")))
    schritte = schritte_in(nachrichten)
    pruefe_schreibweise(satz.keys())
    werte = {name: satz[name] for name in (*_UEBERNOMMEN, "soll") if satz.get(name) is not None}
    if "soll" in werte and schritte[1:]:
        raise Zeilenfehler("`soll` is for one answer; a conversation takes `soll_gesamt`")
    # What is expected of the whole record makes one round of it, too.
    if (kennung := _kennung(satz)) or not werte.keys().isdisjoint(ZIELFELDER):
        werte |= {"fall": kennung, "zug": 0}
    werte["anfrage"] = {name: satz[name] for name in _ANFRAGEFELDER if satz.get(name) is not None}
    yield Fremdgespraech(
        werte=werte,
        nachrichten=nachrichten,
        schritte=schritte,
        geheime=geheime_um(einstellungen=satz),
    )
