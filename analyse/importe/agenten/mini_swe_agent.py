"""mini-swe-agent's trajectories, with commands in fenced blocks or as native calls."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from analyse.begriffe import Fortgang, Nachricht, Rohaufruf, Rolle, Verbrauch, Werkzeugergebnis
from analyse.erwartung.muster import alle_treffer
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import geheime_um
from analyse.importe.agenten import swe_bench
from analyse.importe.agenten.programmtexte import ist_gescheitert
from analyse.importe.funde import Schaden, je_satz, liste
from analyse.importe.gespraechsbau import Gespraechsbau
from analyse.importe.nachbarn import Saetze
from analyse.importe.nachbau import einstellungen_in, verbrauchsfelder
from analyse.schnittstellen.anbieter import chat
from analyse.schnittstellen.bausteine import als_objekt
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.schnittstellen.lesen.nachrichten import ergebnistext, lies_nachricht, text_in
from analyse.schnittstellen.verbrauch import geschaetzte_kosten

LUECKE = "Files of its version 1 have no times."
_BLOCK = re.compile(r"```bash\s*\n(.*?)\n```", re.DOTALL)
_SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}
_WERKZEUGE = [{"name": "bash", "parameters": _SCHEMA}]
_IN_INFO = {"exit_status", "model_stats"}
_VORLAGEN = [
    f"{n}_template" for n in ("instance", "observation", "action_observation", "format_error")
]
_GESTOPPT = ("LimitsExceeded", "TimeExceeded")


def erkennt(satz: dict[str, Any]) -> bool:
    ohne_namen = "messages" in satz and als_objekt(satz.get("info")).keys() >= _IN_INFO
    return ohne_namen or str(satz.get("trajectory_format")).startswith("mini-swe-agent")


def _antwort_in(eintrag: dict[str, Any]) -> tuple[Nachricht, dict[str, Any]]:
    """With its line's fields. A rejected one is left only in the message that rejects it."""
    extra = als_objekt(eintrag.get("extra"))
    koerper = eintrag if "output" in eintrag else als_objekt(extra.get("response"))
    if "output" in koerper:
        antwort = lies_antwort(koerper)
        nachricht = Nachricht(Rolle.MODELL, antwort.text or "", antwort.aufrufe, (), antwort.denken)
        verbrauch, stopp = antwort.verbrauch, antwort.stopp
    else:
        wahl = (koerper.get("choices") or [{}])[0]
        eigene = (
            eintrag if eintrag["role"] == "assistant" else {"content": extra.get("model_response")}
        )
        nachricht = lies_nachricht((wahl.get("message") or eigene) | {"role": "assistant"}, True)
        verbrauch, stopp = (
            chat.verbrauch(als_objekt(koerper.get("usage"))),
            wahl.get("finish_reason"),
        )
    werte = {"kosten": geschaetzte_kosten(extra.get("cost"))} | verbrauchsfelder(verbrauch)
    return nachricht, werte | {"finish_reason": stopp, "modell": koerper.get("model")}


class _Verlauf:
    def __init__(self, muster: str | None) -> None:
        self.bau, self._muster = Gespraechsbau(), muster
        self._offene: list[str | None] = []  # the ids of calls that await their results
        self._abgewiesen = False
        self._zeit: Any = None

    def _mit_befehl(self, nachricht: Nachricht, extra: dict[str, Any]) -> Nachricht | str:
        """Or why the agent took it for none."""
        text = nachricht.text
        muster = self._muster
        bloecke = alle_treffer("action_regex", muster, text) if muster else [*_BLOCK.finditer(text)]
        befehle = [block[block.lastindex or 0].strip() for block in bloecke]
        befehle = [aktion["command"] for aktion in extra.get("actions") or ()] or befehle
        if len(befehle) != 1 or extra.get("interrupt_type"):
            return f"the agent takes one command, and found {extra.get('n_actions', len(befehle))}"
        worte = text.replace(bloecke[0][0], "") if len(bloecke) == 1 else text
        aufruf = Rohaufruf("bash", {"command": befehle[0]}, f"call_{len(self.bau.nachrichten)}")
        return replace(nachricht, text=worte.strip(), aufrufe=(aufruf,))

    def _antworte(self, eintrag: dict[str, Any], extra: dict[str, Any]) -> None:
        nachricht, werte = _antwort_in(eintrag)
        gelesen = nachricht if nachricht.aufrufe else self._mit_befehl(nachricht, extra)
        if isinstance(gelesen, str):
            werte["abgewiesen"], gelesen = gelesen, nachricht
        if self._zeit and extra.get("timestamp", 0) > self._zeit:
            werte["dauer_s"] = round(extra["timestamp"] - self._zeit, 6)
        self.bau.antworte(gelesen, **werte)
        self._offene, self._abgewiesen = [a.id for a in gelesen.aufrufe], not gelesen.aufrufe

    def nimm(self, eintrag: dict[str, Any]) -> None:
        extra, rolle = als_objekt(eintrag.get("extra")), eintrag.get("role")
        zurueckgewiesen = extra.get("interrupt_type") == "FormatError"
        if zurueckgewiesen or rolle == "assistant" or eintrag.get("object") == "response":
            self._antworte(eintrag, extra)
            if not zurueckgewiesen:
                return
        text = ergebnistext(eintrag["output" if "call_id" in eintrag else "content"])
        self._zeit = extra.get("timestamp")
        if rolle == "system":
            self.bau.weise_an(text)
        elif self._abgewiesen:
            self.bau.schiebe_ein(text)
        elif self._offene:
            gescheitert = zurueckgewiesen or bool(extra.get("returncode") or ist_gescheitert(text))
            anzahl = len(self._offene) if zurueckgewiesen else 1
            # The output of the command that submits is all that is left of its answer's.
            self._offene = self._offene[-1:] if rolle == "exit" else self._offene
            for _ in range(anzahl):
                self.bau.liefere(Werkzeugergebnis(text, self._offene.pop(0), None, gescheitert))
        elif not rolle:
            raise Zeilenfehler("a message has no `role`")
        elif rolle != "exit":
            self.bau.frage_nach(text_in(eintrag["content"]))
        self._abgewiesen = False


def _gespraech(satz: dict[str, Any], datei: Path) -> Gespraechsbau:
    info = satz.get("info") or {}
    agent, modell = ((info.get("config") or {}).get(teil) or {} for teil in ("agent", "model"))
    verlauf = _Verlauf(modell.get("action_regex") or agent.get("action_regex"))
    for eintrag in liste("messages", satz["messages"]):
        verlauf.nimm(eintrag)
    bau = verlauf.bau
    if (ende := info.get("exit_status")) in _GESTOPPT:
        bau.fortgang = Fortgang.GESTOPPT
    elif ende and ende not in ("Submitted", "RepeatedFormatError"):
        bau.scheitere(f"the agent ended with {ende}")
    kosten = geschaetzte_kosten((info.get("model_stats") or {}).get("instance_cost"))
    bau.gesamt, bau.geheime = Verbrauch(kosten=kosten), geheime_um(einstellungen=info.get("config"))
    anfrage = einstellungen_in(modell.get("model_kwargs"), modell.get("model_name"))
    bau.werte = {"nachgebaut": "mini-swe-agent", "werkzeuge": _WERKZEUGE, "anfrage": anfrage}
    if fall := satz.get("instance_id"):
        bau.werte["vorlagen"] = {n: w for n in _VORLAGEN if (w := (agent | modell).get(n))} or None
        # Its question has the agent's instructions in it, which is what people tune.
        bau.werte |= {"fall": fall, "aufgabe": fall}
        bericht = swe_bench.bericht_zu(datei, str(fall), bool(info.get("submission")))
        bau.werte, bau.beilagen = bau.werte | bericht.felder, bericht.dateien
    return bau


def lies(saetze: Saetze, datei: Path) -> Iterator[Gespraechsbau | Schaden]:
    return je_satz(saetze, lambda satz: [_gespraech(satz, datei)], datei)
