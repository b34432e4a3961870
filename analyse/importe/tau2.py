"""Results of tau2-bench: one file, or `results.json` with a file for each simulation."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analyse.begriffe import Fortgang, Nachricht, Rohaufruf, Rolle, Werkzeugergebnis
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import geheime_um, ohne_geheimes
from analyse.grenzen import pruefe_tiefe
from analyse.importe.ausgang import ausgangsfelder
from analyse.importe.funde import Beilage, Fremdfund, je_eintrag, liste
from analyse.importe.gespraechsbau import Gespraechsbau
from analyse.importe.nachbarn import objekt_aus
from analyse.importe.nachbau import einstellungen_in, json_oder_text, verbrauchsfelder, zeitfelder
from analyse.importe.rundenbau import als_runde
from analyse.importe.tau_bench import wie_ausgabe
from analyse.protokoll import felder
from analyse.schnittstellen.anbieter import chat
from analyse.schnittstellen.bausteine import als_objekt
from analyse.schnittstellen.verbrauch import geschaetzte_kosten

LUECKE = "It has no schemas of tools, and arguments are as it read them."
_GESTOPPT = ("max_steps", "too_many_errors", "timeout")
_NICHT_AM_MODELL = ("infrastructure_error", "unexpected_error", "user_error")


def _ist_simulation(satz: dict[str, Any]) -> bool:
    return {"task_id", "termination_reason", "reward_info"} <= satz.keys()


def erkennt(satz: dict[str, Any]) -> bool:
    return {"info", "tasks", "simulations"} <= satz.keys() or _ist_simulation(satz)


def beilage(datei: str) -> Beilage:
    kopf = Path(datei).absolute().parent.with_name("results.json")
    if Path(datei).absolute().parent.name != "simulations" or not (werte := objekt_aus(kopf)):
        return Beilage()
    return Beilage([str(kopf)], {"ergebnisse": werte})


def _erwarteter(aktion: dict[str, Any]) -> dict[str, Any]:
    argumente = aktion["arguments"]
    if (verglichene := aktion.get("compare_args")) is not None:
        argumente = {"$mindestens": {n: w for n, w in argumente.items() if n in verglichene}}
    return {"name": aktion["name"], "arguments": argumente}


def _erwartung(aufgabe: dict[str, Any]) -> dict[str, Any]:
    kriterien = aufgabe.get("evaluation_criteria") or {}
    aktionen = [a for a in liste("actions", kriterien.get("actions")) if _ist_vom_agenten(a)]
    ausgaben = ohne_geheimes(liste("communicate_info", kriterien.get("communicate_info")))
    szenario = (aufgabe.get("user_scenario") or {}).get("instructions") or aufgabe.get("ticket")
    if isinstance(szenario, dict):
        szenario = "\n".join(json_oder_text(t) for n, t in szenario.items() if t and n != "domain")
    return {
        "aufgabe": szenario or "(not stated)",
        "soll_gesamt": list(map(_erwarteter, aktionen)) if kriterien else None,
        "worte": list(map(wie_ausgabe, ausgaben)) or None,
    }


def _ist_vom_agenten(eintrag: dict[str, Any]) -> bool:
    """The simulated user has tools too."""
    return eintrag.get("requestor") != "user"


def _antworte(bau: Gespraechsbau, eintrag: dict[str, Any], beginn: Any) -> None:
    """`raw_data` is the response, or in older files its first choice."""
    roh = als_objekt(eintrag.get("raw_data"))
    wahl = (roh.get("choices") or [roh])[0]
    aufrufe = tuple(
        Rohaufruf(aufruf["name"], aufruf["arguments"], aufruf.get("id"))
        for aufruf in liste("tool_calls", eintrag.get("tool_calls"))
    )
    denken = als_objekt(wahl.get("message")).get("reasoning_content") or ""
    text = felder.text("content", eintrag.get("content")) or ""
    werte = verbrauchsfelder(chat.verbrauch(als_objekt(roh.get("usage") or eintrag.get("usage"))))
    werte |= zeitfelder(beginn, eintrag.get("timestamp"))
    werte |= {"kosten": geschaetzte_kosten(eintrag.get("cost"))}
    werte |= {"modell": roh["model"]} if roh.get("model") else {}
    nachricht = Nachricht(Rolle.MODELL, text, aufrufe, denken=denken)
    bau.antworte(nachricht, finish_reason=wahl.get("finish_reason"), **werte)


def _nimm(bau: Gespraechsbau, nachrichten: list[dict[str, Any]], vorgegebene: int) -> None:
    beginn = None
    for stelle, eintrag in enumerate(nachrichten):
        rolle = eintrag["role"]
        # The greeting is fixed, and so is the history that a task may begin with.
        gruss = not (stelle or eintrag.get("usage") or eintrag.get("tool_calls"))
        if rolle == "assistant" and not (gruss or stelle < vorgegebene):
            _antworte(bau, eintrag, beginn)
        elif rolle == "tool":
            for e in filter(_ist_vom_agenten, eintrag.get("tool_messages") or [eintrag]):
                text = json_oder_text(e["content"] or "")
                bau.liefere(Werkzeugergebnis(text, e.get("id"), None, e.get("error") is True))
        elif rolle == "user" and eintrag.get("content"):
            bau.frage_nach(json_oder_text(eintrag["content"]))
        elif rolle == "system":
            bau.weise_an(json_oder_text(eintrag["content"]))
        elif rolle not in ("assistant", "user"):
            raise Zeilenfehler("a message has a role that tau2-bench does not know")
        beginn = eintrag.get("timestamp")


def _gespraech(lauf: dict[str, Any], info: dict[str, Any], aufgabe: dict[str, Any]) -> Fremdfund:
    pruefe_tiefe(lauf)
    if lauf.get("messages") is None and lauf.get("ticks"):
        raise Zeilenfehler("it is a simulation by voice, whose `ticks` are not read")
    bau, agent = Gespraechsbau(), info.get("agent_info") or {}
    bau.sitzung, umgebung = lauf.get("id"), info.get("environment_info") or {}
    bau.weise_an(lauf.get("policy") or umgebung.get("policy") or "")
    vorgabe = (aufgabe.get("initial_state") or {}).get("message_history") or ()
    _nimm(bau, liste("messages", lauf["messages"]), len(vorgabe))
    if (ende := lauf["termination_reason"]) in _NICHT_AM_MODELL:
        grund = als_objekt(lauf.get("info")).get("error")
        bau.scheitere(f"the simulation ended with {ende}" + (f": {grund}" if grund else ""))
    bau.fortgang = Fortgang.GESTOPPT if ende in _GESTOPPT else Fortgang.BEENDET
    lohn = lauf["reward_info"] or {}
    bau.geheime = geheime_um(einstellungen=info)
    bau.werte = _erwartung(aufgabe) | {
        "fall": felder.text("task_id", lauf["task_id"]),
        "runde": lauf.get("trial"),
        "veroeffentlicht": ausgangsfelder(
            {"reward": lohn.get("reward"), "reward_breakdown": lohn.get("reward_breakdown")}
        ),
        "nachgebaut": "tau2",
        "nativ": True,
        "modell": agent.get("llm"),
        "anfrage": einstellungen_in(agent.get("llm_args"), agent.get("llm")),
    }
    runde = als_runde(bau)
    runde.kennung = runde.kennung and f"{runde.kennung} {lauf['task_id']} {lauf.get('trial')}"
    runde.bereich = felder.text("domain_name", umgebung.get("domain_name"))
    return runde


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    einzeln = _ist_simulation(satz)
    kopf = satz.get("ergebnisse", {}) if einzeln else satz
    aufgaben = {str(a.get("id")): a for a in map(als_objekt, liste("tasks", kopf.get("tasks")))}

    def lies_lauf(lauf: dict[str, Any]) -> Iterator[Fremdfund]:
        yield _gespraech(lauf, kopf.get("info") or {}, aufgaben.get(str(lauf["task_id"]), {}))

    laeufe = [satz] if einzeln else liste("simulations", satz["simulations"])
    yield from je_eintrag(laeufe, lies_lauf, gezaehlt=not einzeln)
