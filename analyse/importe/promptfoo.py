"""Results of promptfoo. Each provider with each prompt is a run, and each test a case."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from analyse.begriffe import Verbrauch
from analyse.erwartung.erfolg import MASSGEBLICH
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import geheime_um
from analyse.importe.ausgang import ausgangsfelder
from analyse.importe.funde import FORMFEHLER, Fremdantwort, Fremdfund, je_eintrag, liste
from analyse.importe.nachbau import verbrauchsfelder
from analyse.importe.promptfoo_ausgabe import Ausgabe, lies_ausgabe
from analyse.jsonwerte import als_text, lade, normalform, pruefsumme
from analyse.meldung import meldung
from analyse.protokoll.fallkennung import fallkennung
from analyse.schnittstellen.bausteine import als_liste, als_objekt
from analyse.schnittstellen.lesen.anfrage import gespraech_in
from analyse.schnittstellen.lesen.antwort import lies_antwort
from analyse.schnittstellen.verbrauch import geschaetzte_kosten, tokens, verbrauch_aus

LUECKE = meldung("nur_zusicherungen")
_ANFRAGEFEHLER = 2  # 1 is a failed assertion
_PARAMETER = ("tools", "functions", "tool_choice", "temperature", "top_p", "seed", "instructions")
_GRENZEN = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_MAX_ETIKETT = 40


def erkennt(satz: dict[str, Any]) -> bool:
    return isinstance(satz.get("results"), dict) and "results" in satz["results"]


def _verbrauch(antwort: dict[str, Any]) -> Verbrauch:
    """promptfoo writes 0 for what it does not know."""
    # An answer from its own cache counts all its tokens as `cached`. Otherwise those are Gemini's.
    zahlen = {} if antwort.get("cached") else antwort.get("tokenUsage") or {}
    teile = zahlen.get("completionDetails")
    return verbrauch_aus(
        tokens(zahlen, "prompt"),
        tokens(zahlen, "completion"),
        cache=tokens(teile, "cacheReadInputTokens") or tokens(zahlen, "cached") or None,
        geschrieben=tokens(teile, "cacheCreationInputTokens") or None,
        denken=tokens(teile, "reasoning") or None,
        gesamt=tokens(zahlen, "total"),
        kosten=geschaetzte_kosten(antwort.get("cost")),
    )


def _ausgabe(reihe: dict[str, Any], zeigt_denken: bool) -> Ausgabe:
    antwort = reihe.get("response") or {}
    if antwort.get("error") or (
        reihe.get("failureReason") == _ANFRAGEFEHLER and "output" not in antwort
    ):
        status = ((antwort.get("metadata") or {}).get("http") or {}).get("status")
        meldung = antwort.get("error") or reihe.get("error") or "the request failed"
        return Ausgabe({"fehler": meldung, "status": status if status and status >= 400 else None})
    verbrauch = _verbrauch(antwort)
    with suppress(Zeilenfehler):
        if antwort.get("raw"):
            lies_antwort(antwort["raw"])
            return Ausgabe({"antwort": antwort["raw"], "kosten": verbrauch.kosten})
    ausgabe = lies_ausgabe(antwort, reihe["provider"]["id"] if zeigt_denken else None)
    ausgabe.felder.update(verbrauchsfelder(verbrauch), finish_reason=antwort.get("finishReason"))
    return ausgabe


def _wertung(reihe: dict[str, Any]) -> dict[str, Any] | None:
    """promptfoo passes a test that asserts nothing, and fails one whose grader did."""
    wertung = reihe.get("gradingResult") or {}
    geprueft = (reihe.get("testCase") or {}).get("assert") or wertung.get("componentResults")
    ist_fehler = reihe.get("failureReason") == _ANFRAGEFEHLER
    if (
        "success" not in reihe
        or wertung.get("reason") == "No assertions"
        or (ist_fehler and not geprueft)
    ):
        return None
    gescheiterte = [teil for teil in wertung.get("componentResults") or () if not teil.get("pass")]
    ohne_richter = [(teil.get("metadata") or {}).get("graderError") for teil in gescheiterte]
    if (ist_fehler and "output" in (reihe.get("response") or {})) or (
        ohne_richter and all(ohne_richter)
    ):
        return {"gelungen": None}
    felder = {
        "gelungen": reihe["success"],
        "success": reihe["success"],
        "score": reihe.get("score"),
    }
    return {MASSGEBLICH: "gelungen"} | ausgangsfelder((reihe.get("namedScores") or {}) | felder)


def _verlauf(text: str) -> list[Any]:
    with suppress(ValueError):
        wert = lade(text)
        if isinstance(wert, list) and all(isinstance(n, dict) and "role" in n for n in wert):
            return wert
    return [{"role": "user", "content": text}]


def _variablen(reihe: dict[str, Any]) -> dict[str, Any]:
    alle = reihe.get("vars") or (reihe.get("testCase") or {}).get("vars") or {}
    return {name: alle[name] for name in sorted(alle) if not name.startswith("_")}


def _anbieter(reihe: dict[str, Any]) -> str:
    return str(reihe["provider"].get("label") or reihe["provider"]["id"])


def _vorlage(reihe: dict[str, Any]) -> str:
    return str(reihe["prompt"].get("label") or reihe.get("promptId"))


class _Auswertung:
    """What a row needs to know of the others, and of the configuration."""

    def __init__(self, satz: dict[str, Any], reihen: list[Any]) -> None:
        self._kennung, konfiguration = satz.get("evalId"), satz.get("config") or {}
        self._geheime = geheime_um(einstellungen=konfiguration | {"tests": None})
        anbieter = konfiguration.get("providers")
        self._konfigurationen = [a for a in anbieter or () if isinstance(a, dict)]
        self._prompts = dict(enumerate(als_liste(satz["results"].get("prompts"))))
        self._variablen_je_name: dict[Any, set[bytes]] = defaultdict(set)
        spalten: dict[int, tuple[str, str]] = {}
        for reihe in reihen:
            with suppress(*FORMFEHLER):
                spalten[int(reihe.get("promptIdx", 0))] = _anbieter(reihe), _vorlage(reihe)
                name = reihe["testCase"].get("description")
                self._variablen_je_name[name].add(normalform(_variablen(reihe)))
        geordnete = [spalten[nummer] for nummer in sorted(spalten)]
        self._anbieter = {name for name, _ in geordnete}
        self._vorlagen = list(dict.fromkeys(vorlage for _, vorlage in geordnete))

    def _tag(self, reihe: dict[str, Any]) -> str | None:
        """Only what tells the runs apart. A single run goes by the file's name."""
        vorlage, vorlagen = _vorlage(reihe), self._vorlagen
        if not re.fullmatch(rf"[^\n{{]{{1,{_MAX_ETIKETT}}}", vorlage):
            vorlage = f"prompt{vorlagen.index(vorlage) + 1}"
        teile = [_anbieter(reihe)] * (len(self._anbieter) > 1) + [vorlage] * (len(vorlagen) > 1)
        return "/".join(teile) or None

    def _einstellungen(self, reihe: dict[str, Any]) -> dict[str, Any]:
        kennung, etikett = reihe["provider"]["id"], reihe["provider"].get("label") or None
        passende = [
            k.get("config") or {}
            for k in self._konfigurationen
            if (k.get("label") or None) == etikett and (etikett or k.get("id") == kennung)
        ]
        return (passende[0] if len(passende) == 1 else {}) | (reihe["prompt"].get("config") or {})

    def _anfrage(self, reihe: dict[str, Any]) -> dict[str, Any]:
        kennung, gesetzt = reihe["provider"]["id"], self._einstellungen(reihe)
        parameter = {name: gesetzt[name] for name in (*_PARAMETER, *_GRENZEN) if name in gesetzt}
        # Tools may be a reference to a file, which the results do not have.
        for feld in ("tools", "functions"):
            if not all(isinstance(werkzeug, dict) for werkzeug in parameter.get(feld) or [None]):
                parameter.pop(feld, None)
        modell = re.sub(r"^[\w-]+:(?:(?:chat|messages|responses|completion):)?", "", kennung)
        return {"model": modell, **parameter, "messages": _verlauf(reihe["prompt"]["raw"])}

    def _fall(self, reihe: dict[str, Any], anfrage: dict[str, Any]) -> dict[str, Any]:
        """Where a prompt puts words around the variables, those alone are the question."""
        variablen, fragen = _variablen(reihe), gespraech_in(anfrage).fragen
        werte = [wert if isinstance(wert, str) else als_text(wert) for wert in variablen.values()]
        umrahmt = werte and not set(fragen) <= set(werte)
        name = (reihe.get("testCase") or {}).get("description")
        if name and len(self._variablen_je_name[name]) > 1:
            name = f"{name} {pruefsumme(variablen):08x}"
        fall = name or fallkennung(werte if umrahmt else fragen)
        vorlage = als_objekt(self._prompts.get(reihe.get("promptIdx", 0))).get("raw")
        # One that is a list of messages has the system prompt, which is compared by itself.
        eigene = isinstance(vorlage, str) and gespraech_in({"messages": _verlauf(vorlage)}).fragen
        return {
            "fall": fall,
            "aufgabe": "\n".join(werte) if umrahmt else None,
            "vorlagen": {"prompt": "\n".join(eigene)} if eigene else None,
        }

    def lies(self, reihe: dict[str, Any]) -> Iterator[Fremdfund]:
        anfrage, antwort = self._anfrage(reihe), reihe.get("response") or {}
        dauer = None if antwort.get("cached") else reihe.get("latencyMs")
        ausgabe = _ausgabe(reihe, self._einstellungen(reihe).get("showThinking") is not False)
        werte = {
            "tag": self._tag(reihe),
            "lauf": {"id": f"{self._kennung}-{reihe.get('promptIdx', 0)}"},
            **self._fall(reihe, anfrage),
            "zug": 0,
            "fortgang": "beendet",
            "nachgebaut": "promptfoo",
            "anfrage": anfrage,
            "dauer_s": dauer / 1000 if dauer else None,
            "veroeffentlicht": _wertung(reihe),
            **ausgabe.felder,
        }
        # Rows stand as they finished, while the first run is the one that others are held against.
        rang = int(reihe.get("promptIdx", 0))
        yield Fremdantwort(werte=werte, geheime=self._geheime, rang=rang, luecke=ausgabe.luecke)


def lies(satz: dict[str, Any]) -> Iterator[Fremdfund]:
    reihen = liste("results", satz["results"]["results"])
    return je_eintrag(reihen, _Auswertung(satz, reihen).lies)
