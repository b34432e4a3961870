"""Claude Code's transcripts and its stream-json. Each block of an answer is a line of its own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from analyse.begriffe import Fortgang, Nachricht, Rolle, Verbrauch
from analyse.importe.agenten.programmtexte import AM_LIMIT, nimm_als_nutzer, wie_gesendet
from analyse.importe.funde import Schaden, je_satz
from analyse.importe.gespraechsbau import Gespraechsbau, vereint
from analyse.importe.nachbarn import (
    Saetze,
    dateien_in,
    koepfe_in,
    objekt_aus,
    saetze_aus,
    ungepackt,
)
from analyse.importe.nachbau import verbrauchsfelder, zeitfelder
from analyse.importe.zeilen import OHNE_FRAGE
from analyse.schnittstellen.anbieter import anthropic
from analyse.schnittstellen.bausteine import als_liste, als_objekt
from analyse.schnittstellen.lesen.nachrichten import lies_nachricht, text_in
from analyse.schnittstellen.verbrauch import geschaetzte_kosten, tokens

LUECKE = "Older versions count too few tokens out here, and have no stop reasons and no cost."
STROMLUECKE = "It has no questions and no times, and its totals are spread over its answers."
_OHNE_SITZUNG = {"summary": "leafUuid", "file-history-snapshot": "snapshot"}
_STROMARTEN = ("system", "assistant", "user", "result", "stream_event")


def erkennt(satz: dict[str, Any]) -> bool:
    merkmal = _OHNE_SITZUNG.get(str(satz.get("type")), "isSidechain")
    eigenes = merkmal in satz or satz.get("type") in ("queue-operation", "api-request-route")
    return "type" in satz and eigenes


def erkennt_strom(satz: dict[str, Any]) -> bool:
    eigenes = "parent_tool_use_id" in satz or "claude_code_version" in satz or "mcp_servers" in satz
    return "session_id" in satz and satz.get("type") in _STROMARTEN and eigenes


class _Antwort(Struct):
    nachricht: Nachricht
    beginn: Any
    zeile: dict[str, Any]  # its last, which has the highest counts
    stopp: str | None = None
    stand: Verbrauch | None = None


class _Eingabe(Struct):
    nachricht: Nachricht
    teile: list[str] | None  # of its text, unless that is marked as the program's own


def _eingabe(zeile: dict[str, Any]) -> _Eingabe:
    nachricht = lies_nachricht(zeile["message"], streng=True)
    marken = ("isMeta", "isSynthetic", "isCompactSummary")
    if nachricht.ergebnisse or any(map(zeile.get, marken)) or zeile.get("promptSource") == "system":
        return _Eingabe(nachricht, None)
    return _Eingabe(nachricht, list(map(text_in, als_liste(zeile["message"]["content"]))))


class _Agent:
    """Results may come between the lines of an answer, so it is whole only at the end."""

    def __init__(self) -> None:
        self._folge: list[_Antwort | _Eingabe] = []
        self._antworten: dict[object, _Antwort] = {}
        self._zeit: Any = None

    def stoppe(self, grund: Any) -> None:
        if letzte := next(reversed(self._antworten.values()), None):
            letzte.stopp = letzte.stopp or grund

    def merke(self, stand: Verbrauch) -> None:
        if letzte := next((t for t in reversed(self._folge) if isinstance(t, _Antwort)), None):
            letzte.stand = stand

    def nimm_eingabe(self, zeile: dict[str, Any]) -> None:
        self._folge.append(eingabe := _eingabe(zeile))
        self._zeit = zeile.get("timestamp")
        if eingabe.nachricht.text.startswith(AM_LIMIT):
            self.stoppe("max_tokens")

    def nimm_antwort(self, zeile: dict[str, Any]) -> None:
        teil = lies_nachricht((roh := zeile["message"]) | {"role": "assistant"}, streng=True)
        if roh.get("model") == "<synthetic>":
            if zeile.get("error") == "max_output_tokens":
                self.stoppe("max_tokens")
            elif zeile.get("error") or zeile.get("isApiErrorMessage") or "API Error" in teil.text:
                self._folge.append(_Antwort(teil, self._zeit, zeile))
            return
        if not (antwort := self._antworten.get(kennung := roh.get("id") or len(self._folge))):
            antwort = self._antworten[kennung] = _Antwort(Nachricht(Rolle.MODELL), self._zeit, {})
            self._folge.append(antwort)
        antwort.zeile, antwort.stopp = zeile, roh.get("stop_reason") or antwort.stopp
        aufrufe = tuple(replace(a, arguments=wie_gesendet(a.arguments)) for a in teil.aufrufe)
        antwort.nachricht = vereint(antwort.nachricht, replace(teil, aufrufe=aufrufe))

    def bau(self, abgerissen: bool) -> Gespraechsbau:
        """A stream's lines count only an answer's first tokens, and its end has the total."""
        bau = Gespraechsbau()
        for teil in self._folge:
            if isinstance(teil, _Eingabe):
                for ergebnis in teil.nachricht.ergebnisse:
                    bau.liefere(ergebnis)
                if teil.teile is None:
                    bau.schiebe_ein(teil.nachricht.text)
                else:
                    nimm_als_nutzer(bau, teil.teile)
                continue
            roh, zeit = teil.zeile["message"], zeitfelder(teil.beginn, teil.zeile.get("timestamp"))
            if roh.get("model") == "<synthetic>":
                bau.scheitere(teil.nachricht.text or "the request failed", **zeit)
            else:
                werte = verbrauchsfelder(anthropic.verbrauch(als_objekt(roh.get("usage")))) | zeit
                werte |= {"tokens_aus": None} if abgerissen else {}
                werte |= {"modell": roh.get("model"), "finish_reason": teil.stopp}
                bau.antworte(teil.nachricht, **werte)
            # A stream repeats nothing. A fork may renew each line's `uuid`, but keeps these.
            if teil.beginn and roh.get("id") and "sessionId" in teil.zeile:
                bau.markiere(f"{teil.beginn} {roh['id']}", teil.stand)
        return bau


def _je_modell(nutzung: Any) -> list[Verbrauch]:
    return [
        Verbrauch(
            tokens(zahlen, "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
            tokens(zahlen, "outputTokens"),
            tokens(zahlen, "cacheReadInputTokens"),
            tokens(zahlen, "cacheCreationInputTokens"),
            kosten=geschaetzte_kosten(zahlen.get("costUSD")),
        )
        for zahlen in als_objekt(nutzung).values()
    ]


class _Sitzung:
    def __init__(self, kennung: Any) -> None:
        self.kennung, self.fortgang = kennung, Fortgang.BEENDET
        self._agenten: dict[str | None, _Agent] = {}  # by its own id, or by its call's
        self.aufrufe: dict[str | None, str] = {}  # by the id of the agent that each started
        self._gesehene: set[object] = set()
        self._verbrauch: list[Verbrauch] = []
        self._kosten: float | None = None

    def _agent(self, zeile: dict[str, Any]) -> _Agent:
        if name := zeile.get("parent_tool_use_id"):
            self.aufrufe[name] = name
        elif zeile.get("isSidechain"):
            # The oldest versions tell only where the next one begins.
            letzter = zeile.get("parentUuid") and next(reversed(self._agenten), None)
            name = zeile.get("agentId") or letzter or zeile.get("uuid")
        return self._agenten.get(name) or self._agenten.setdefault(name, _Agent())

    def _nimm_summen(self, zeile: dict[str, Any]) -> None:
        """`modelUsage` and the cost are running totals, also of the session that it resumes."""
        if (neue := zeile.get("model_usage_since_last_result")) is not None:
            self._verbrauch += _je_modell(neue)
            return
        self._kosten = geschaetzte_kosten(zeile.get("total_cost_usd", zeile.get("totalCostUSD")))
        if "usage" in zeile and len(self._agenten) == 1:
            self._verbrauch.append(anthropic.verbrauch(als_objekt(zeile["usage"])))
        else:
            self._verbrauch = _je_modell(zeile.get("modelUsage"))

    def _gesamt(self) -> Verbrauch:
        spalten = zip(*(astuple(teil)[:6] for teil in self._verbrauch), strict=True)
        gesamt = Verbrauch(*(sum(filter(None, spalte)) or None for spalte in spalten))
        return replace(gesamt, kosten=self._kosten or gesamt.kosten)

    def nimm(self, zeile: dict[str, Any]) -> None:
        if (kennung := zeile.get("uuid")) and kennung in self._gesehene:
            return
        self._gesehene.add(kennung)
        if (art := zeile["type"]) == "assistant":
            self._agent(zeile).nimm_antwort(zeile)
            if not (zeile.get("isSidechain") or zeile.get("parent_tool_use_id")):
                # A stream is whole only with its `result`.
                self.fortgang = Fortgang.BEENDET if "sessionId" in zeile else Fortgang.WEITER
        elif art == "user":
            self._agent(zeile).nimm_eingabe(zeile)
            if gestartet := als_objekt(zeile.get("toolUseResult")).get("agentId"):
                self.aufrufe.setdefault(gestartet, zeile["message"]["content"][0]["tool_use_id"])
        elif art in ("result", "cost-state"):
            self._agent({}).stoppe(zeile.get("stop_reason") if not zeile.get("is_error") else None)
            self._nimm_summen(zeile)
            self._agent({}).merke(self._gesamt())
            self.fortgang = Fortgang.BEENDET if art == "result" else self.fortgang
        grund = zeile.get("subtype") or als_objekt(zeile.get("attachment")).get("type")
        if grund in ("error_max_turns", "error_max_budget_usd", "max_turns_reached"):
            self.fortgang = self.fortgang if zeile.get("isSidechain") else Fortgang.GESTOPPT

    @property
    def ist_unteragent(self) -> bool:
        return bool(self._agenten) and None not in self._agenten

    def bau(self) -> Gespraechsbau:
        """A sub-agent's file that is read alone is a round."""
        abgerissen = self.fortgang is Fortgang.WEITER
        alle = {name: agent.bau(abgerissen) for name, agent in self._agenten.items()}
        bau = alle.pop(None if None in alle else next(iter(alle), None), Gespraechsbau())
        for name, anderer in alle.items():
            anderer.aufruf = self.aufrufe.get(name)
        bau.unteragenten, bau.fortgang = list(alle.values()), self.fortgang
        bau.gesamt = Verbrauch() if abgerissen else self._gesamt()
        bau.sitzung = None if self.ist_unteragent else self.kennung
        bau.werte = {"nachgebaut": "claude-code", "nativ": True}
        bau.werte |= {"fall": OHNE_FRAGE} if bau.frage is None else {}
        return bau


def _ordner(datei: Path) -> Path:
    return ungepackt(datei).with_suffix("")


def _unteragenten(datei: Path, sitzung: Any) -> list[Path]:
    alte = koepfe_in(datei.parent, "agent-*.jsonl").items()
    eigene = dateien_in(_ordner(datei), "subagents/**/agent-*.jsonl")
    return eigene + [p for p, kopf in alte if kopf.get("sessionId") == sitzung and p != datei]


def lies(saetze: Saetze, datei: Path) -> Iterator[Gespraechsbau | Schaden]:
    sitzungen: dict[Any, _Sitzung] = {}

    def nimm(zeile: dict[str, Any]) -> None:
        if kennung := zeile.get("sessionId") or zeile.get("session_id"):
            if kennung not in sitzungen:
                # Older versions give a resumed session another id.
                davor = zeile.get("parentUuid") and next(reversed(sitzungen.values()), None)
                sitzungen[kennung] = davor or _Sitzung(kennung)
            sitzungen[kennung].nimm(zeile)

    yield from je_satz(saetze, nimm, datei)
    for sitzung in dict.fromkeys(sitzungen.values()):
        pfade = [] if sitzung.ist_unteragent else _unteragenten(datei, sitzung.kennung)
        for pfad in pfade:
            yield from je_satz(saetze_aus(pfad), sitzung.nimm, pfad)
            name = ungepackt(pfad)
            if aufruf := objekt_aus(name.with_suffix(".meta.json")).get("toolUseId"):
                sitzung.aufrufe[name.stem.removeprefix("agent-")] = aufruf
        bau = sitzung.bau()
        if bau.hat_antworten and not (sitzung.ist_unteragent and bau.frage == "Warmup"):
            bau.beilagen = list(map(str, [*pfade, _ordner(datei)] if pfade else ()))
            yield bau


def lies_strom(saetze: Saetze, datei: Path) -> Iterator[Gespraechsbau | Schaden]:
    """Its file often has what the program wrote to the terminal too."""
    eigene = (satz for satz in saetze if not (isinstance(satz, Schaden) and satz.ohne_json))
    return lies(eigene, datei)
