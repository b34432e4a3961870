"""Results of tau-bench. A task's actions are its `soll_gesamt`, and its outputs its `worte`."""

import re
from collections.abc import Iterator
from typing import Any

from analyse.begriffe import Fortgang
from analyse.fehler import Zeilenfehler
from analyse.importe.funde import Fremdantwort, Fremdfund, liste
from analyse.importe.transkript import im_ganzen_geschwaerzt, lies_nachrichten, modellzuege
from analyse.jsonwerte import als_text
from analyse.protokoll import felder

# As tau-bench itself tells a success.
_TOLERANZ = 1e-6


def erkennt(satz: dict[str, Any]) -> bool:
    return {"task_id", "traj", "reward"} <= satz.keys()


def _wie_ausgabe(ausgabe: Any) -> dict[str, str]:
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
            "worte": list(map(_wie_ausgabe, ausgaben)) or None,
        }
    except (LookupError, TypeError, AttributeError):
        raise Zeilenfehler(
            "`info.task` must have `actions`, each with `name` and `kwargs`"
        ) from None


def lies(roh: dict[str, Any]) -> Iterator[Fremdfund]:
    satz = im_ganzen_geschwaerzt(roh, roh["traj"], roh.get("info"))
    info, lohn = satz["info"] if isinstance(satz.get("info"), dict) else {}, satz["reward"]
    fall = felder.text("task_id", satz["task_id"]) or ""
    gemeinsam = {"fall": fall, "runde": satz.get("trial")}
    if isinstance(lohn, int | float):
        gemeinsam["veroeffentlicht"] = {"gelungen": abs(lohn - 1) <= _TOLERANZ, "reward": lohn}
    if not satz["traj"]:
        # A trial that raised keeps nothing else, not even its task.
        fehler = f"the trial failed: {als_text(info.get('error'))[:2000]}"
        yield Fremdantwort(werte=gemeinsam | {"zug": 0, "fehler": fehler})
        return
    gemeinsam |= _erwartung(info.get("task"))
    zuege = modellzuege(lies_nachrichten(satz["traj"]), {})
    for nummer, zug in enumerate(zuege):
        fortgang = Fortgang.BEENDET if zug is zuege[-1] else None
        yield Fremdantwort(werte=gemeinsam | zug.werte | {"zug": nummer, "fortgang": fortgang})
