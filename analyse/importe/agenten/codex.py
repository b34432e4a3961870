"""Codex's rollouts: the items of a Responses history, with events between them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from analyse.begriffe import Nachricht, Rolle
from analyse.importe.agenten.programmtexte import ist_gescheitert, nimm_als_nutzer
from analyse.importe.funde import Schaden, je_satz
from analyse.importe.gespraechsbau import Gespraechsbau, vereint
from analyse.importe.nachbarn import Saetze, koepfe_in, saetze_aus
from analyse.importe.nachbau import zeitfelder
from analyse.jsonwerte import textsumme
from analyse.schnittstellen.bausteine import als_liste, als_objekt
from analyse.schnittstellen.lesen.nachrichten import lies_nachricht, text_in
from analyse.schnittstellen.verbrauch import tokens

LUECKE = "It has no cost, and no stop reason but the limit."
_ZAHLEN = {
    "tokens_ein": "input_tokens",
    "tokens_aus": "output_tokens",
    "tokens_cache": "cached_input_tokens",
    "tokens_cache_schreiben": "cache_write_input_tokens",
    "tokens_denken": "reasoning_output_tokens",
}
_ALTER_KOPF = {"id", "timestamp", "instructions"}
_BUCHFUEHRUNG = ("ghost_snapshot", "compaction", "compaction_summary", "context_compaction")


def erkennt(satz: dict[str, Any]) -> bool:
    arten = ("session_meta", "response_item", "event_msg", "turn_context")
    alt = satz.get("record_type") == "state" or satz.keys() - {"git"} == _ALTER_KOPF
    return alt or (satz.get("type") in arten and isinstance(satz.get("payload"), dict))


def _in_huelle(zeile: dict[str, Any]) -> dict[str, Any]:
    """The oldest versions write a head, and then the bare items."""
    if "payload" in zeile:
        return zeile
    art = "response_item" if "type" in zeile else zeile.get("record_type", "session_meta")
    return {"type": art, "payload": zeile}


def _eltern(kopf: dict[str, Any]) -> Any:
    return kopf.get("parent_thread_id") or _start(kopf).get("parent_thread_id")


def _start(kopf: dict[str, Any]) -> dict[str, Any]:
    return als_objekt(
        als_objekt(als_objekt(kopf.get("source")).get("subagent")).get("thread_spawn")
    )


class _Faden:
    """Nothing groups its items. An answer ends with the next input, or when the tokens rise."""

    def __init__(self) -> None:
        self.bau, self.kopf = Gespraechsbau(), dict[str, Any]()
        self.ausgaben: dict[str, str] = {}  # short results, by their call's id
        self._teile: list[Nachricht] = []
        self._modell = self._beginn = self._ende = self._stamm = None
        self._stand: dict[str, Any] = {}
        self._aufrufe: list[str | None] = []  # of the last answer
        self._gescheiterte: set[str | None] = set()

    def schliesse_antwort(self) -> None:
        if self._teile:
            zeit = zeitfelder(self._beginn, self._ende)
            self.bau.antworte(antwort := vereint(*self._teile), modell=self._modell, **zeit)
            # A fork renews the times of what it copies.
            if self._stamm:
                bisher = tokens(self._stand, "input_tokens") or 0
                inhalt = self._aufrufe or textsumme(antwort.text)
                self.bau.markiere(f"{self._stamm} {bisher:012} {inhalt}")
            self._teile, self._beginn = [], self._ende

    def _vom_nutzer(self, eintrag: dict[str, Any]) -> None:
        angaben = als_objekt(eintrag.get("internal_chat_message_metadata_passthrough"))
        arten = dict(enumerate(angaben.get("content_item_kinds") or ()))
        texte = dict(enumerate(map(text_in, als_liste(eintrag["content"]))))
        for stelle, art in arten.items():
            if not art.startswith(("user.", "agents_md.")):
                self.bau.schiebe_ein(texte.pop(stelle, ""))
        nimm_als_nutzer(self.bau, texte.values())

    def _nimm_eintrag(self, eintrag: dict[str, Any], zeit: Any) -> None:
        if (art := eintrag["type"]) in _BUCHFUEHRUNG:
            return
        if art == "agent_message":
            eintrag = {"role": "user", "content": eintrag["content"][:1]}
        nachricht = lies_nachricht(eintrag, streng=eintrag.get("role") != "developer")
        if nachricht.rolle is Rolle.MODELL:
            self._aufrufe = [
                *(self._aufrufe if self._teile else ()),
                *(a.id for a in nachricht.aufrufe),
            ]
            self._teile.append(nachricht)
            self._ende = zeit
            return
        self.schliesse_antwort()
        self._beginn = zeit
        for ergebnis in nachricht.ergebnisse:
            gescheitert = ergebnis.id in self._gescheiterte or bool(ist_gescheitert(ergebnis.text))
            self.bau.liefere(replace(ergebnis, gescheitert=ergebnis.gescheitert or gescheitert))
            self.ausgaben[str(ergebnis.id)] = ergebnis.text[:200]
        if art == "agent_message" and self.bau.frage:
            self.bau.schiebe_ein(nachricht.text)
        elif nachricht.rolle is Rolle.NUTZER:
            self._vom_nutzer(eintrag)

    def _zaehle(self, info: dict[str, Any]) -> None:
        """It repeats a count, and leaves out the last one of an answer that was cut."""
        davor, self._stand = self._stand, info["total_token_usage"]
        if self._stand == davor:
            return
        self.schliesse_antwort()
        letzte = als_objekt(info.get("last_token_usage"))
        zahlen, abzug = (letzte, {}) if letzte.get("input_tokens") else (self._stand, davor)
        for name, feld in _ZAHLEN.items():
            if (anzahl := tokens(zahlen, feld)) is not None:
                bisher = self.bau.letzte.get(name, 0)
                self.bau.letzte[name] = bisher + anzahl - (tokens(abzug, feld) or 0)

    def _nimm_ereignis(self, ereignis: dict[str, Any]) -> None:
        if (art := ereignis["type"]) == "token_count" and ereignis.get("info"):
            self._zaehle(ereignis["info"])
        elif art == "item_completed" and ereignis["item"].get("status") in ("failed", "declined"):
            # A command that a script ran has an id of its own.
            kennung = ereignis["item"].get("id")
            self._gescheiterte.update([kennung] if kennung in self._aufrufe else self._aufrufe[-1:])
        elif art == "task_complete" and (fehler := ereignis.get("error")):
            self.schliesse_antwort()
            if "max_output_tokens" in fehler["message"] and self.bau.hat_antworten:
                self.bau.letzte["finish_reason"] = "max_output_tokens"
            else:
                self.bau.scheitere(str(fehler["message"]))

    def nimm(self, zeile: dict[str, Any]) -> None:
        zeile = _in_huelle(zeile)
        art, inhalt = zeile["type"], zeile["payload"]
        if art == "session_meta" and not self.kopf:
            self.kopf = dict(inhalt)
            self.bau.weise_an(text_in(als_objekt(inhalt.get("base_instructions")).get("text")))
        # A sub-agent's file may begin with a copy of its caller's history.
        if zeile.get("ordinal", 0) < (self.kopf.get("subagent_history_start_ordinal") or 0):
            return
        if art == "session_meta":
            self._stamm = inhalt.get("id")  # a fork's own head precedes those that it copied
        elif art == "response_item":
            self._nimm_eintrag(inhalt, zeile.get("timestamp"))
        elif art == "event_msg":
            self._nimm_ereignis(inhalt)
        elif art == "turn_context":
            self._modell = inhalt.get("model")

    def aufruf_fuer(self, kind: dict[str, Any]) -> str | None:
        """The result that starts a sub-agent names it."""
        namen = [f'"{name}"' for name in (kind.get("id"), _start(kind).get("agent_path")) if name]
        return next((k for k, text in self.ausgaben.items() if any(n in text for n in namen)), None)


def _nachbarn(datei: Path) -> dict[Path, dict[str, Any]]:
    """They lie in a folder for each day, and a sub-agent may start on a later one."""
    tage = [datei.parent]
    if "".join(datei.parts[-4:-1]).isdecimal():
        tage += [tag for tag in sorted(datei.parents[3].glob("*/*/*")) if tag > datei.parent][:2]
    koepfe = (paar for tag in tage for paar in koepfe_in(tag, "rollout-*.jsonl").items())
    return {pfad: als_objekt(kopf.get("payload")) for pfad, kopf in koepfe if pfad != datei}


def lies(saetze: Saetze, datei: Path) -> Iterator[Gespraechsbau | Schaden]:
    faeden, nachbarn = [wurzel := _Faden()], _nachbarn(datei)
    yield from je_satz(saetze, wurzel.nimm, datei)
    for faden in faeden:
        faden.schliesse_antwort()
        kennung = faden.kopf.get("id")
        for pfad in [
            pfad for pfad, kopf in nachbarn.items() if kennung and _eltern(kopf) == kennung
        ]:
            faeden.append(kind := _Faden())
            kind.bau.aufruf = faden.aufruf_fuer(nachbarn.pop(pfad))
            yield from je_satz(saetze_aus(pfad), kind.nimm, pfad)
            wurzel.bau.unteragenten.append(kind.bau)
            wurzel.bau.beilagen.append(str(pfad))
    wurzel.bau.sitzung = wurzel.kopf.get("id")
    wurzel.bau.werte = {"nachgebaut": "codex", "nativ": True}
    yield from [wurzel.bau] if wurzel.bau.hat_antworten else ()
