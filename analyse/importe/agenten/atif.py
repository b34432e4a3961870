"""Harbor's Agent Trajectory Interchange Format, versions 1.0 to 1.8."""

from collections.abc import Iterator
from os.path import realpath
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyse.begriffe import Nachricht, Rohaufruf, Rolle, Verbrauch, Werkzeugergebnis
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import geheime_um
from analyse.importe.agenten.programmtexte import ist_gescheitert, nimm_als_nutzer, wie_gesendet
from analyse.importe.funde import Schaden, je_satz, liste
from analyse.importe.gespraechsbau import Gespraechsbau, vereint
from analyse.importe.nachbarn import Saetze, saetze_aus, wie_gespeichert
from analyse.importe.nachbau import verbrauchsfelder
from analyse.schnittstellen.bausteine import als_objekt, ist_geflaggt
from analyse.schnittstellen.lesen.nachrichten import ergebnistext, lies_nachricht
from analyse.schnittstellen.verbrauch import geschaetzte_kosten, tokens

LUECKE = (
    "It has no durations and mostly no stop reasons. Where an agent, such as Terminus, flags no "
    "failed call, their number is unknown; --fehlschlag finds them by their text."
)
# With one of these beside a result, a converter would have told of a failure.
_FLAGGEN = {"is_error", "isError", "exit_code", "tool_result_is_error", "tool_result_metadata"}
_ABGEWIESEN = "Previous response had parsing errors"  # Terminus
Schritt = dict[str, Any]


def erkennt(satz: dict[str, Any]) -> bool:
    return str(satz.get("schema_version")).startswith("ATIF-v") and "steps" in satz


def _extra(objekt: Any) -> dict[str, Any]:
    return als_objekt(als_objekt(objekt).get("extra"))


def _ist_erfunden(schritt: Schritt) -> bool:
    """Older converters give each call a step, and make up its message."""
    aufrufe = schritt.get("tool_calls") or ()
    namen = (f"Executed {a['function_name']} {a['tool_call_id']}".strip() for a in aufrufe)
    return schritt["message"] in namen


def _eingabe(schritt: Schritt) -> object:
    zahlen = schritt.get("metrics") or {}
    return zahlen.get("prompt_tokens") and (zahlen["prompt_tokens"], _extra(zahlen))


def _gehoert_dazu(schritt: Schritt, davor: list[Schritt]) -> bool:
    """Those steps repeat their answer's usage, or have none."""
    if davor[0]["source"] != "agent" or schritt["source"] != "agent" or "llm_call_count" in schritt:
        return False
    if _eingabe(schritt) and _eingabe(schritt) != _eingabe(davor[0]):
        return False
    if any(teil.get("tool_calls") or teil.get("observation") for teil in davor):
        return _ist_erfunden(schritt) and bool(_eingabe(davor[0]))
    return True


def _angaben(schritt: Schritt, kennung: Any) -> dict[str, Any]:
    """What Codex's converter keeps of a call."""
    return als_objekt(als_objekt(_extra(schritt).get("tool_call_details")).get(str(kennung)))


def _aufruf(aufruf: dict[str, Any], schritt: Schritt) -> Rohaufruf:
    angaben = _angaben(schritt, kennung := aufruf["tool_call_id"])
    roh = angaben.get("raw_arguments") if angaben.get("item_type") == "function_call" else None
    return Rohaufruf(aufruf["function_name"], roh or wie_gesendet(aufruf["arguments"]), kennung)


def _nachricht(schritt: Schritt) -> Nachricht:
    rolle = "assistant" if schritt["source"] == "agent" else "user"
    inhalt = "" if _ist_erfunden(schritt) else schritt["message"]
    aufrufe = tuple(_aufruf(a, schritt) for a in liste("tool_calls", schritt.get("tool_calls")))
    text = lies_nachricht({"role": rolle, "content": inhalt}, streng=True).text
    return Nachricht(Rolle.MODELL, text, aufrufe, denken=schritt.get("reasoning_content") or "")


def _verbrauch(zahlen: dict[str, Any]) -> Verbrauch:
    ein, cache = tokens(zahlen, "prompt_tokens"), tokens(zahlen, "cached_tokens")
    neu = tokens(_extra(zahlen), "cache_creation_input_tokens", "cache_write_input_tokens")
    if ein and neu and ein < (cache or 0) + neu:
        ein += neu  # which older converters leave out
    denken = tokens(_extra(zahlen), "reasoning_output_tokens", "reasoning_tokens")
    kosten = geschaetzte_kosten(zahlen.get("cost_usd"))
    return Verbrauch(ein, tokens(zahlen, "completion_tokens"), cache, neu, denken, kosten)


def _ergebnis(bau: Gespraechsbau, ergebnis: dict[str, Any], schritt: Schritt) -> Werkzeugergebnis:
    """Each converter keeps a failure in another place of `extra`."""
    kennung = ergebnis.get("source_call_id")
    einziger = len(schritt.get("tool_calls") or ()) == 1
    extra = (_extra(schritt) if einziger else {}) | _extra(ergebnis)
    roh = als_objekt(extra.get("tool_result_metadata")).get("raw_tool_result") or ergebnis
    text = ergebnistext(roh.get("content"))
    metadaten = als_objekt(_angaben(schritt, kennung).get("metadata") or extra.get("tool_metadata"))
    geflaggt = ist_geflaggt(extra) or extra.get("error") or (extra | metadaten).get("exit_code")
    gescheitert = extra.get("tool_result_is_error", geflaggt or ist_gescheitert(text))
    bau.mit_flaggen |= gescheitert is not None or not _FLAGGEN.isdisjoint(extra | metadaten)
    return Werkzeugergebnis(text, kennung, None, bool(gescheitert))


class _Verweis(Struct):
    angabe: dict[str, Any]
    aufruf: str | None  # the call whose result it is


def _antworte(bau: Gespraechsbau, teile: list[Schritt], modell: Any, erstes_ergebnis: str) -> None:
    nachricht, modell = vereint(*map(_nachricht, teile)), teile[-1].get("model_name") or modell
    if modell == "<synthetic>":
        if (
            nachricht.text.startswith("API Error")
            and bau.letzte.get("finish_reason") != "max_tokens"
        ):
            bau.scheitere(nachricht.text)
        return
    zahlen: Any = next((teil["metrics"] for teil in reversed(teile) if teil.get("metrics")), {})
    bau.antworte(
        nachricht,
        modell=modell,
        zeit=teile[0].get("timestamp"),
        finish_reason=_extra(teile[-1]).get("stop_reason"),
        abgewiesen="the agent could not parse it"
        if erstes_ergebnis.startswith(_ABGEWIESEN)
        else None,
        **verbrauchsfelder(_verbrauch(zahlen)),
    )


def _nimm(bau: Gespraechsbau, teile: list[Schritt], modell: Any) -> Iterator[_Verweis]:
    """One message, with what was observed after it."""
    ergebnisse = []
    # Older converters order calls by their results, and leave an empty result out.
    teile = sorted(teile, key=lambda teil: teil.get("timestamp") or "")
    for teil in teile:
        aufrufe = [aufruf["tool_call_id"] for aufruf in teil.get("tool_calls") or ()]
        leere = [{"source_call_id": a} for a in aufrufe if "tool_result_metadata" in _extra(teil)]
        for angabe in liste("results", (teil.get("observation") or {}).get("results")) or leere:
            ergebnisse.append(ergebnis := _ergebnis(bau, angabe, teil))
            aufruf = ergebnis.id or next(iter(aufrufe), None)
            yield from (_Verweis(v, aufruf) for v in angabe.get("subagent_trajectory_ref") or ())
    # A step without a request to the model is the program's.
    quelle = teile[0]["source"]
    vom_modell = quelle == "agent" and teile[0].get("llm_call_count") != 0
    if vom_modell:
        _antworte(bau, teile, modell, ergebnisse[0].text if ergebnisse else "")
    elif quelle == "user":
        nimm_als_nutzer(bau, [_nachricht(teile[0]).text])
    elif quelle in ("system", "agent"):
        bau.weise_an(_nachricht(teile[0]).text)
    else:
        raise Zeilenfehler("a step's `source` is none of system, user, agent")
    for ergebnis in ergebnisse:
        if vom_modell and any(teil.get("tool_calls") for teil in teile):
            bau.liefere(ergebnis)
        else:
            bau.schiebe_ein(ergebnis.text)


def _straenge(schritte: list[Schritt]) -> dict[object, list[list[Schritt]]]:
    """By agent, the steps of each message. Claude Code's sub-agents stand among the others."""
    straenge: dict[object, list[list[Schritt]]] = {None: []}
    namenloser = 0
    for schritt in (schritt for schritt in schritte if not schritt.get("is_copied_context")):
        name = None
        if _extra(schritt).get("is_sidechain"):
            namenloser += schritt["source"] == "user"
            name = _extra(schritt).get("agent_id") or namenloser
        if (strang := straenge.setdefault(name, [])) and _gehoert_dazu(schritt, strang[-1]):
            strang[-1].append(schritt)
        else:
            strang.append([schritt])
    return straenge


class _Runde:
    """A trajectory with those that it embeds or names."""

    def __init__(self, datei: Path) -> None:
        self.bau, self.schaeden = Gespraechsbau(), list[Schaden]()
        self.bau.mit_flaggen = False
        self._datei, self._gelesene = datei, {datei.resolve()}

    def _unteragent(self, aufruf: str | None = None) -> Gespraechsbau:
        self.bau.unteragenten.append(agent := Gespraechsbau())
        agent.aufruf, agent.mit_flaggen = aufruf, False
        return agent

    def _nimm_datei(self, name: Any, bau: Gespraechsbau) -> None:
        """A log cannot have a file read that lies outside its own folder."""
        ordner = self._datei.parent
        if not (pfad := Path(realpath(ordner / name))).is_relative_to(realpath(ordner)):
            pfad = Path(realpath(ordner / Path(name).name))
        if (pfad := wie_gespeichert(pfad)) not in self._gelesene:
            self._gelesene.add(pfad)
            self.bau.beilagen.append(str(pfad))
            self.schaeden += je_satz(saetze_aus(pfad), lambda wert: self.nimm(wert, bau), pfad)

    def nimm(self, verlauf: dict[str, Any], bau: Gespraechsbau) -> None:
        self.bau.geheime += geheime_um(einstellungen=verlauf["agent"])
        modell, verweise = verlauf["agent"].get("model_name"), list[_Verweis]()
        for name, strang in _straenge(liste("steps", verlauf["steps"])).items():
            agent = bau if name is None else self._unteragent()
            verweise += (verweis for teile in strang for verweis in _nimm(agent, teile, modell))
        aufrufe = {v.angabe.get("trajectory_id"): v.aufruf for v in verweise}
        for eingebetteter in liste("subagent_trajectories", verlauf.get("subagent_trajectories")):
            aufruf = aufrufe.pop(eingebetteter["trajectory_id"], None)
            self.nimm(eingebetteter, self._unteragent(aufruf))
        for verweis in verweise:
            pfad = verweis.angabe.get("trajectory_path")
            if pfad and verweis.angabe.get("trajectory_id") in aufrufe:
                self._nimm_datei(pfad, self._unteragent(verweis.aufruf))
        summen = verlauf.get("final_metrics") or {}
        namen = ("total_prompt_tokens", "total_completion_tokens", "total_cached_tokens")
        bau.nimm_summen(summen, *namen, kosten="total_cost_usd")
        if fortsetzung := verlauf.get("continued_trajectory_ref"):
            self._nimm_datei(fortsetzung, bau)


def _gespraech(satz: dict[str, Any], datei: Path) -> list[Gespraechsbau | Schaden]:
    runde, agent = _Runde(datei), satz["agent"]
    runde.nimm(satz, bau := runde.bau)
    mit_flaggen = any(einer.mit_flaggen for einer in (bau, *bau.unteragenten))
    for einer in (bau, *bau.unteragenten):
        einer.mit_flaggen = mit_flaggen
    bau.sitzung = satz.get("session_id")
    werkzeuge = {"tools": agent["tool_definitions"]} if agent.get("tool_definitions") else {}
    bau.werte = {"nachgebaut": "atif", "nativ": True, "anfrage": werkzeuge}
    return [*runde.schaeden, bau]


def lies(saetze: Saetze, datei: Path) -> Iterator[Gespraechsbau | Schaden]:
    return je_satz(saetze, lambda satz: _gespraech(satz, datei), datei)
