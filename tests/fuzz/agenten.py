"""A folder of agents' logs. An input is JSON: the records of each of its files."""

import shutil
import zlib

from tests import agentenlogs as logs
from tests.agentenlogs import Befehl, Skript, Zug
from tests.fuzz.importe import NAMEN, befehl, beurteile
from tests.fuzz.verformung import als_bytes, im_feld, json_in
from tests.fuzz.ziel import Ziel, ablage

_STICHPROBE = 8
_PFADE = {
    "log": "t/agent/log.json",
    "kopie": "t/agent/kopie.jsonl",
    "helfer": "t/agent/agent-h.jsonl",
    "kind": "t/agent/rollout-h.jsonl",
    "versuch": "t/result.json",
    "bericht": "t/agent/logs/aufgabe/report.json",
}
_SKRIPT = Skript("Go.", [Zug("So.", [Befehl("Look."), Befehl("x", "No.", 1)]), Zug("Done.")])
_HELFER = Skript("Look.", [Zug("", [Befehl("ls")]), Zug("Seen.")], "h")


def _pruefe(daten):
    if not (eingabe := json_in(daten)) or not isinstance(dateien := eingabe["dateien"], dict):
        return
    shutil.rmtree(ordner := ablage("ordner"), ignore_errors=True)
    ordner.mkdir()
    for name in (name for name in _PFADE if isinstance(dateien.get(name), list)):
        (pfad := ordner / _PFADE[name]).parent.mkdir(parents=True, exist_ok=True)
        try:
            pfad.write_bytes(b"\n".join(map(als_bytes, dateien[name])))
        except (RecursionError, UnicodeError):
            return
    beurteile(ordner)
    if zlib.crc32(daten) % _STICHPROBE == 0:
        befehl("bericht", ordner, "--alle")
        befehl("zeige", ordner, "aufgabe")


def _ordner():
    for form in ("claude_strom", "atif_geteilt", "mini_im_text", "mini_nativ", "tau2", "sharegpt"):
        yield {"log": getattr(logs, form)(_SKRIPT), "bericht": [{"resolved": True}]}
    ausnahme = {"exception_type": "ApiError", "exception_message": "429"}
    yield {"versuch": logs.versuch("aufgabe", None, exception_info=ausnahme)}
    eigene = {"sessionId": _SKRIPT.sitzung, "isSidechain": True, "agentId": "h"}
    yield {
        "log": logs.claude_code(_SKRIPT),
        "helfer": logs.claude_code(_HELFER, **eigene),
        "kopie": logs.claude_strom(_SKRIPT),
    }
    yield {
        "log": logs.codex(_SKRIPT),
        "kind": logs.codex(_HELFER, parent_thread_id=_SKRIPT.sitzung),
    }
    (verlauf,), helfer = logs.atif(_SKRIPT), logs.atif(_HELFER)
    verweis = {"trajectory_path": "agent-h.jsonl", "trajectory_id": "h"}
    verlauf["steps"][1]["observation"]["results"][0]["subagent_trajectory_ref"] = [verweis]
    verlauf["subagent_trajectories"] = [helfer[0] | {"trajectory_id": "e"}]
    yield {"log": [verlauf], "helfer": helfer, "versuch": logs.versuch("aufgabe")}
    yield {"log": logs.sharegpt(_SKRIPT), "kopie": logs.mini_nativ(_SKRIPT)}


def _saat():
    return (als_bytes({"dateien": dateien}) for dateien in _ordner())


AGENTEN = Ziel(_pruefe, _saat, im_feld("dateien", NAMEN))
