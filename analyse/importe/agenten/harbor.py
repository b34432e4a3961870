"""A trial of a Harbor job. Its `result.json` tells task and outcome of any log below `agent/`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyse.begriffe import Fortgang, Nachricht, Rolle, Verbrauch
from analyse.erwartung.erfolg import MASSGEBLICH, massgebliche
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import geheime_um
from analyse.importe.ausgang import ausgangsfelder
from analyse.importe.funde import (
    FORMFEHLER,
    Fremdfund,
    Fremdgespraech,
    Schaden,
    je_satz,
    kennzahl,
    liste,
    schaden_durch,
)
from analyse.importe.gespraechsbau import Gespraechsbau
from analyse.importe.nachbarn import Saetze, dateien_in, objekt_aus, ungepackt, wie_gespeichert
from analyse.importe.rundenbau import als_runde
from analyse.protokoll import felder

LUECKE = "A trial whose `agent/` has no log that we read, or was not named, tells only its outcome."
_SCHRITTE, _AGENT, _ERGEBNIS = "steps", "agent", "result.json"
_EIGENE = (_SCHRITTE, _AGENT, _ERGEBNIS, "trajectory.json")
_VOM_JOB = (_ERGEBNIS, "config.json", "lock.json", "job.log")
Agentenleser = Callable[[Saetze, Path], Iterator[Gespraechsbau | Schaden]]


def _ist_ergebnis(satz: dict[str, Any]) -> bool:
    return {"task_name", "trial_name", "agent_info"} <= satz.keys()


def erkennt(satz: dict[str, Any]) -> bool:
    """A trial that was killed has only its `config.json`."""
    return _ist_ergebnis(satz) or {"task", "trial_name"} <= satz.keys()


class _Aufgabe(Struct):
    """A trial, or one of its steps if it has several, each of which is a case."""

    name: str
    ordner: Path
    versuch: dict[str, Any]
    ergebnis: dict[str, Any]

    def _ausgang(self) -> dict[str, Any]:
        loehne = ausgangsfelder((self.ergebnis.get("verifier_result") or {}).get("rewards") or {})
        einziger = {MASSGEBLICH: next(iter(loehne))} if len(loehne) == 1 else {}
        return loehne | einziger if loehne else {"reward": None}

    def _beende(self, bau: Gespraechsbau) -> None:
        if not (ausnahme := self.ergebnis.get("exception_info")):
            return
        gewertet = self.ergebnis.get("verifier_result") and self.ergebnis.get("reward_valid", True)
        if (art := ausnahme["exception_type"]) == "AgentTimeoutError" and gewertet:
            bau.fortgang = Fortgang.GESTOPPT
        elif not (gewertet or bau.letzte.get("fehler")):
            bau.scheitere(f"the trial failed with {art}: {ausnahme.get('exception_message')}")

    def runde(self, bau: Gespraechsbau) -> Fremdgespraech:
        self._beende(bau)
        if not bau.hat_antworten:
            bau.antworte(Nachricht(Rolle.MODELL), ohne_inhalt=True, roh_inhalt=None, aufrufe=None)
        bau.geheime += geheime_um(einstellungen=self.versuch.get("config"))
        # Its question may have the agent's instructions in it, or be missing.
        bau.werte |= {"fall": self.name, "aufgabe": self.name, "veroeffentlicht": self._ausgang()}
        bau.werte["modell"] = (self.versuch["agent_info"].get("model_info") or {}).get("name")
        runde = als_runde(bau)
        runde.kennung = f"{kennzahl(self.versuch, self.ordner.name):x}"
        # A step may resume the session of the one before, but never that of another trial.
        for marke in runde.wegmarken:
            marke.kennung += f" {self.versuch['trial_name']}"
        runde.bereich = felder.text("source", self.versuch.get("source"))
        if not massgebliche(ausgang := bau.werte["veroeffentlicht"]):
            runde.luecke = f"No reward decides, unless --erfolg names one of {', '.join(ausgang)}."
        return runde


def _aufgaben(versuch: dict[str, Any], ordner: Path) -> list[_Aufgabe]:
    if not isinstance(name := versuch["task_name"], str):
        raise Zeilenfehler("`task_name` must be text")
    return [
        _Aufgabe(f"{name}/{s['step_name']}", ordner / _SCHRITTE / s["step_name"], versuch, s)
        for s in liste("step_results", versuch.get("step_results"))
    ] or [_Aufgabe(name, ordner, versuch, versuch)]


def _aufgabe_um(datei: Path) -> _Aufgabe | None:
    ueber_agent = (ordner.parent for ordner in datei.parents if ordner.name == _AGENT)
    for ort in (*ueber_agent, datei.parent):
        ordner = ort.parent.parent if ort.parent.name == _SCHRITTE else ort
        if _ist_ergebnis(versuch := objekt_aus(ordner / _ERGEBNIS)):
            return next((a for a in _aufgaben(versuch, ordner) if a.ordner == ort), None)
    return None


def als_versuche(lies: Agentenleser) -> Callable[[Saetze, Path], Iterator[Fremdfund]]:
    """Makes a round of each conversation of an agent, within a trial or not."""

    def lies_runden(saetze: Saetze, datei: Path) -> Iterator[Fremdfund]:
        for bau in lies(saetze, datei):
            try:
                if isinstance(bau, Schaden):
                    yield bau
                else:
                    yield a.runde(bau) if (a := _aufgabe_um(datei)) else als_runde(bau)
            except FORMFEHLER as fehler:
                yield schaden_durch(fehler)

    return lies_runden


def _ohne_log(aufgabe: _Aufgabe, datei: Path) -> Fremdgespraech:
    """It gives way to any log, and lends that its cost."""
    bau, namen = Gespraechsbau(), ("n_input_tokens", "n_output_tokens", "n_cache_tokens")
    bau.nimm_summen(aufgabe.ergebnis.get("agent_result"), *namen, kosten="cost_usd")
    runde = aufgabe.runde(bau)
    # Its tokens may count an answer twice.
    runde.gesamt = Verbrauch(kosten=bau.gesamt.kosten)
    if ungepackt(datei).name == _ERGEBNIS:
        alle = (pfad for ort in {datei.parent, aufgabe.ordner} for pfad in dateien_in(ort, "*"))
        vom_job = (wie_gespeichert(datei.parent.parent / name) for name in _VOM_JOB)
        andere = (pfad for pfad in alle if ungepackt(pfad).name not in _EIGENE)
        runde.beilagen = list(map(str, (*andere, *vom_job)))
        runde.agentenordner = str(aufgabe.ordner / _AGENT)
    return runde


def lies(saetze: Saetze, datei: Path) -> Iterator[Fremdfund]:
    def runden(versuch: dict[str, Any]) -> list[Fremdgespraech]:
        if not _ist_ergebnis(versuch):
            raise Zeilenfehler(f"its trial has no {_ERGEBNIS} that can be read")
        return [_ohne_log(aufgabe, datei) for aufgabe in _aufgaben(versuch, datei.parent)]

    return je_satz(saetze, runden, datei)
