"""The single-turn Python categories of the Berkeley Function Calling Leaderboard."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyse.begriffe import Befund
from analyse.dialekte.leser import lies_text
from analyse.erwartung.soll import BELIEBIG
from analyse.fehler import Eingabefehler
from analyse.importe.bfcl_dateien import Kategorie, eintraege, kategorien, nach_id
from analyse.importe.bfcl_soll import als_json_schema, soll_aus
from analyse.importe.funde import FORMFEHLER, Einfuhr, Fremdantwort
from analyse.jsonwerte import als_text
from analyse.meldung import Warnung

_MIT_ANTWORTEN = {
    *("simple", "simple_python", "multiple", "parallel", "parallel_multiple"),
    *("multiple_function", "parallel_function", "parallel_multiple_function"),
    *("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple"),
}
# v1's `relevance` is what later became `irrelevance`.
_FESTES_SOLL: dict[str, Any] = {
    "relevance": [],
    "irrelevance": [],
    "live_irrelevance": [],
    "live_relevance": BELIEBIG,
}
_FEHLERARTEN = {
    "decoder_success": Befund.AUFRUF_ZUVIEL,
    "decoder_": Befund.FORMATFEHLER,
    "wrong_count": Befund.AUFRUF_FEHLT,
    "wrong_func_name": Befund.FALSCHES_WERKZEUG,
}
_AUSFALL = "Error during inference:"


class _Probe(Struct, frozen=True):
    """One result with its question. `score` is None without scores and empty for a pass."""

    ort: str
    kategorie: str
    ergebnis: dict[str, Any]
    frage: dict[str, Any]
    antworten: Any
    score: dict[str, Any] | None

    @property
    def funktionen(self) -> list[dict[str, Any]]:
        angebot = self.frage["function"]
        return angebot if isinstance(angebot, list) else [angebot] if angebot else []


def _proben(
    kategorie: Kategorie, daten: Path, scores: Path | None, warnungen: list[Warnung]
) -> Iterator[_Probe]:
    fragen = nach_id(kategorie.in_daten(daten), "question", "function")
    antworten: dict[str, dict[str, Any]] = dict.fromkeys(fragen, {})  # noqa: RUF024 - never changed
    if kategorie.name in _MIT_ANTWORTEN:
        antworten = nach_id(kategorie.in_daten(daten, "possible_answer"), "ground_truth")
    gescheiterte = nach_id(kategorie.in_scores(scores), ab=1) if scores else None
    fremde = []
    for stelle, (nummer, ergebnis) in enumerate(eintraege(kategorie.ergebnisse, "id", "result"), 1):
        if (kennung := str(ergebnis["id"])) not in fragen or kennung not in antworten:
            fremde.append(kennung)
            continue
        # Early score files number the entries instead of naming them.
        score = (
            None
            if gescheiterte is None
            else gescheiterte.get(kennung) or gescheiterte.get(str(stelle), {})
        )
        ort, erlaubt = (
            f"{kategorie.ergebnisse}, line {nummer}",
            antworten[kennung].get("ground_truth"),
        )
        yield _Probe(ort, kategorie.name, ergebnis, fragen[kennung], erlaubt, score)
    if fremde:
        warnungen.append(
            f"{kategorie.ergebnisse}: results left out, since --daten has no such question or "
            f"answer: {len(fremde)}, first {fremde[0]}."
        )


def _ausgabe(ergebnis: Any) -> dict[str, Any]:
    if isinstance(ergebnis, str):
        return {"fehler" if ergebnis.startswith(_AUSFALL) else "roh_inhalt": ergebnis}
    if isinstance(ergebnis, list) and all(isinstance(a, dict) and len(a) == 1 for a in ergebnis):
        return {"aufrufe": [{"name": n, "arguments": w} for a in ergebnis for n, w in a.items()]}
    return {"roh_inhalt": "" if ergebnis is None else als_text(ergebnis)}


def _stimme_fuer_unterstriche(probe: _Probe) -> int:
    """The files do not say whether dots were replaced, but the model's calls show it."""
    if not (namen := [f["name"] for f in probe.funktionen if "." in f["name"]]):
        return 0
    ausgabe = _ausgabe(probe.ergebnis["result"])
    gerufen = {aufruf["name"] for aufruf in ausgabe.get("aufrufe", ())}
    gerufen |= {aufruf.name for aufruf in lies_text(ausgabe.get("roh_inhalt", "")).aufrufe}
    return sum((name.replace(".", "_") in gerufen) - (name in gerufen) for name in namen)


def _frage(frage: Any) -> str:
    if isinstance(frage, str):
        return frage
    nachrichten = [n for zug in frage for n in (zug if isinstance(zug, list) else [zug])]
    return "\n".join(n["content"] for n in nachrichten if n.get("role") == "user")


def _befund_aus_score(score: dict[str, Any]) -> Befund:
    art = str(score.get("error_type"))
    sonst = Befund.FALSCHE_ARGUMENTE if score else Befund.GELUNGEN
    return next((befund for wort, befund in _FEHLERARTEN.items() if wort in art), sonst)


def _zahl(wert: Any) -> float | None:
    return wert if isinstance(wert, int | float) else None


def _antwort(probe: _Probe, gemeinsam: dict[str, Any], punkt: str) -> Fremdantwort:
    ergebnis, score = probe.ergebnis, probe.score
    schemata = {f["name"]: als_json_schema(f.get("parameters")) for f in probe.funktionen}
    soll = _FESTES_SOLL.get(probe.kategorie)
    if soll is None:
        soll = [
            a | {"name": a["name"].replace(".", punkt)} for a in soll_aus(probe.antworten, schemata)
        ]
    werkzeuge = [
        {
            "type": "function",
            "function": f
            | {"name": f["name"].replace(".", punkt), "parameters": schemata[f["name"]]},
        }
        for f in probe.funktionen
    ]
    felder = {
        **gemeinsam,
        "fall": ergebnis["id"],
        "stufe": probe.kategorie,
        "runde": 0,
        "zug": 0,
        "frage": _frage(probe.frage["question"]),
        "soll": soll,
        "werkzeuge": werkzeuge,
        **_ausgabe(ergebnis["result"]),
        "denken": ergebnis.get("reasoning_content") or None,
        "tokens_ein": _zahl(ergebnis.get("input_token_count")),
        "tokens_aus": _zahl(ergebnis.get("output_token_count")),
        "dauer_s": _zahl(ergebnis.get("latency")),
    }
    if score is not None:
        felder["veroeffentlicht"] = {"gelungen": not score, "error_type": score.get("error_type")}
        felder["befund"] = _befund_aus_score(score)
    return Fremdantwort(werte=felder)


def lies_bfcl(
    ergebnisse: Path, daten: Path, scores: Path | None, max_tokens: int | None
) -> Einfuhr:
    alle, proben, fremde = kategorien(ergebnisse), list[_Probe](), []
    warnungen: list[Warnung] = []
    for kategorie in alle:
        if kategorie.name in _MIT_ANTWORTEN or kategorie.name in _FESTES_SOLL:
            proben += _proben(kategorie, daten, scores, warnungen)
        else:
            fremde.append(f"{kategorie.name} ({len(eintraege(kategorie.ergebnisse))})")
    if fremde:
        warnungen.append(
            f"Unsupported categories, left out with their entries: {', '.join(fremde)}."
        )
    gemeinsam = {"tag": alle[0].modell, "modell": alle[0].modell, "tokengrenze": max_tokens}
    stimmen, funde = 0, []
    try:
        for probe in proben:
            stimmen += _stimme_fuer_unterstriche(probe)
        for probe in proben:
            funde.append((probe.ort, _antwort(probe, gemeinsam, "_" if stimmen > 0 else ".")))
    except FORMFEHLER as fehler:
        grund = f"its question or answer in --daten is not in BFCL's layout ({fehler!r})"
        raise Eingabefehler(f"{probe.ort}: {grund}") from None
    eingaben = [ergebnisse, *(k.ergebnisse for k in alle), *daten.rglob("*.json")]
    eingaben += [scores, *scores.rglob("*.json")] if scores else []
    return Einfuhr(funde, list(map(str, eingaben)), warnungen)
