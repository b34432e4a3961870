"""Results of tau-bench. A task's actions are its `soll_gesamt`, and its outputs its `worte`."""

import re
from collections.abc import Iterator
from typing import Any

from analyse.begriffe import Fortgang
from analyse.erwartung.erfolg import Erfolg
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import ohne_geheimes
from analyse.grenzen import pruefe_tiefe
from analyse.importe.ausgang import ausgangsfelder
from analyse.importe.funde import Fremdantwort, Fremdfund, Fremdgespraech, liste
from analyse.importe.transkript import lies_nachrichten, schritte_in
from analyse.jsonwerte import als_text
from analyse.protokoll import felder


def erkennt(satz: dict[str, Any]) -> bool:
    return {"task_id", "traj", "reward"} <= satz.keys()


def wie_ausgabe(ausgabe: Any) -> dict[str, str]:
    """tau-bench looks for it without regard to case and commas."""
    return {"$regex": f"(?is).*{',*'.join(map(re.escape, str(ausgabe)))}.*"}


def _erwartung(aufgabe: Any) -> dict[str, Any]:
    try:
        aktionen, ausgaben = aufgabe["actions"], liste("outputs", aufgabe.get("outputs"))
        soll = [{"name": a["name"], "arguments": a["kwargs"]} for a in aktionen]
        return {
            "aufgabe": aufgabe.get("instruction") or "(not stated)",
            # Saying something is no call.
            "soll_gesamt": [aufruf for aufruf in soll if aufruf["name"] != "respond"],
            # In a pattern, a credential could no longer be found.
            "worte": list(map(wie_ausgabe, ohne_geheimes(ausgaben))) or None,
        }
    except (LookupError, TypeError, AttributeError):
        raise Zeilenfehler(
            "`info.task` must have `actions`, each with `name` and `kwargs`"
        ) from None


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    pruefe_tiefe(satz)
    info = satz["info"] if isinstance(satz.get("info"), dict) else {}
    fall = felder.text("task_id", satz["task_id"]) or ""
    werte = {"fall": fall, "runde": satz.get("trial"), "zug": 0}
    lohn = ausgangsfelder({"reward": satz["reward"]})
    werte["veroeffentlicht"] = {"gelungen": Erfolg("reward").ausgang(lohn).gelungen} | lohn
    if not satz["traj"]:
        # A trial that raised keeps nothing else, not even its task.
        fehler = f"the trial failed: {als_text(info.get('error'))}"
        yield Fremdantwort(werte=werte | {"fehler": fehler})
        return
    werte |= _erwartung(info.get("task"))
    schritte = schritte_in(nachrichten := lies_nachrichten(satz["traj"]), mit_flaggen=False)
    schritte[-1].werte["fortgang"] = Fortgang.BEENDET
    yield Fremdgespraech(werte=werte, nachrichten=nachrichten, schritte=schritte)
