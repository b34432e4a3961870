"""Gemini's Interactions."""

from typing import Any

from msgspec import Struct, to_builtins

from analyse.begriffe import Antwort, Ende, Rohaufruf, Rolle, Verbrauch
from analyse.fehler import Zeilenfehler
from analyse.protokoll.format import als_roh, objekt_in
from analyse.schnittstellen.anbieter.gemini import google_schluessel
from analyse.schnittstellen.bausteine import (
    Bauart,
    Medium,
    Rueckgabe,
    Verlaufsform,
    als_liste,
    als_objekt,
    denkfeld,
    ist_geflaggt,
    ohne_huelle,
)
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.lesen.serverfehler import OHNE_STOPP, fehlertext
from analyse.schnittstellen.schnittstelle import (
    Adresse,
    Gedaechtnis,
    Koerper,
    Nachladung,
    Schnittstelle,
    verbinde,
)
from analyse.schnittstellen.verbrauch import letzter_stand, tokens

_EREIGNISSE = ("interaction.created", "interaction.completed", "step.start", "step.delta")
_EINGABEN = ("user_input", "function_result")
_MEDIEN = ("image", "audio", "video", "document")


class _Teil(Struct):
    type: str = "text"
    text: str | None = None


class _Schritt(Struct, omit_defaults=True):
    type: str = ""
    id: str | None = None
    name: str | None = None
    arguments: Any = None
    content: list[_Teil] | None = None
    summary: list[_Teil] | None = None
    signature: str | None = None
    error: Any = None


class _Delta(Struct):
    type: str = ""
    text: str | None = None
    content: _Teil | None = None
    arguments: Any = None
    signature: str | None = None


class _Ereignis(Struct):
    """A stream's event, or the whole interaction."""

    interaction: "_Ereignis | None" = None
    id: Any = None
    status: str | None = None
    steps: list[_Schritt] | None = None
    errors: list[Any] | None = None
    usage: Any = None
    model: str | None = None
    index: int = 0
    step: _Schritt | None = None
    delta: _Delta | None = None


def _text(teile: list[_Teil] | None) -> str:
    return verbinde([teil.text or "" for teil in teile or ()])


def _ergaenze(schritt: _Schritt, deltas: list[_Delta]) -> None:
    if text := [_Teil(text=delta.text) for delta in deltas if delta.type == "text"]:
        schritt.type = schritt.type or "model_output"
        schritt.content = [_Teil(text=_text([*(schritt.content or ()), *text]))]
    if gedanken := [delta.content for delta in deltas if delta.content]:
        schritt.summary = [_Teil(text=_text([*(schritt.summary or ()), *gedanken]))]
    stuecke = [d.arguments for d in deltas if d.type == "arguments_delta" and d.arguments]
    schritt.arguments = verbinde(list(map(str, stuecke))) or schritt.arguments
    schritt.signature = "".join(delta.signature or "" for delta in deltas) or schritt.signature


def _schritte(ereignisse: list[_Ereignis]) -> list[_Schritt]:
    """The model's own. An interaction may begin by repeating what it was given."""
    gestreamte: dict[int, _Schritt] = {}
    deltas: dict[int, list[_Delta]] = {}
    for ereignis in ereignisse:
        if ereignis.step:
            gestreamte[ereignis.index] = ereignis.step
        elif ereignis.delta:
            deltas.setdefault(ereignis.index, []).append(ereignis.delta)
    for index, teile in deltas.items():
        _ergaenze(gestreamte.setdefault(index, _Schritt()), teile)
    ganze = next((e.steps for e in reversed(ereignisse) if e.steps), [])
    schritte = ganze if len(ganze) > len(gestreamte) else list(gestreamte.values())
    eingaben = (n for n, schritt in enumerate(schritte, 1) if schritt.type in _EINGABEN)
    return schritte[max(eingaben, default=0) :]


def _ereignisse(rohe: Ereignisse) -> list[_Ereignis]:
    return [ereignis.interaction or ereignis for ereignis in rohe.als(_Ereignis)]


def _verbrauch(zahlen: dict[str, Any]) -> Verbrauch:
    return Verbrauch(
        tokens(zahlen, "total_input_tokens", "total_tool_use_tokens"),
        tokens(zahlen, "total_output_tokens", "total_thought_tokens"),
        tokens(zahlen, "total_cached_tokens"),
        tokens_denken=tokens(zahlen, "total_thought_tokens"),
    )


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    if "outputs" in erstes and "steps" not in erstes:
        raise Zeilenfehler("this interaction has `outputs` for `steps`, and is of no known shape")
    schritte = _schritte(ereignisse := _ereignisse(rohe))
    stopp = modell = fehler = None
    for e in ereignisse:
        stopp, modell = e.status or stopp, e.model or modell
        fehler = e.errors[0] if e.errors and e.status == "failed" else fehler
    fehler = fehler or next((schritt.error for schritt in schritte if schritt.error), None)
    if rohe.strom and stopp in ("in_progress", "queued"):
        stopp = None
    return Antwort(
        "".join(_text(s.content) for s in schritte if s.type == "model_output"),
        "".join(_text(s.summary) for s in schritte if s.type == "thought"),
        tuple(Rohaufruf(s.name, s.arguments, s.id) for s in schritte if s.type == "function_call"),
        stopp,
        # Unlike in Responses, the word stands for the limit here.
        Ende.LIMIT if stopp == "incomplete" else Ende.NORMAL,
        _verbrauch(letzter_stand(e.usage for e in ereignisse)),
        modell,
        fehlertext(fehler) if fehler else None if stopp else OHNE_STOPP,
        next((e.id for e in ereignisse if e.id and isinstance(e.id, str)), None),
        anbieteraufrufe=tuple(
            Rohaufruf(s.name or s.type.removesuffix("_call"), s.arguments)
            for s in schritte
            if s.type.endswith("_call") and s.type != "function_call"
        ),
    )


def _erkennt(ereignis: dict[str, Any]) -> bool:
    if ereignis.get("object") == "interaction" or ereignis.get("event_type") in _EREIGNISSE:
        return True
    return "status" in ereignis and ("steps" in ereignis or {"id", "errors"} <= ereignis.keys())


def _zug(rohe: Ereignisse) -> list[Koerper]:
    arten = ("thought", "model_output", "function_call")
    schritte = [schritt for schritt in _schritte(_ereignisse(rohe)) if schritt.type in arten]
    for schritt in schritte:
        schritt.content = schritt.content and [teil for teil in schritt.content if teil.text]
        if schritt.type == "function_call":
            schritt.arguments = objekt_in(als_roh(schritt.arguments))
    return list(to_builtins(schritte))


def _mit_nutzerschritt(verlauf: list[Any]) -> list[Any]:
    """The parts of the user's message may stand in place of a history."""
    erster = als_objekt(verlauf[0]) if verlauf else {}
    sind_teile = "role" not in erster and erster.get("type") in ("text", *_MEDIEN)
    return [{"type": "user_input", "content": verlauf}] if sind_teile else verlauf


def _eintraege(eingabe: Any) -> list[Any]:
    eingabe = {"type": "text", "text": eingabe} if isinstance(eingabe, str) else eingabe
    return _mit_nutzerschritt(als_liste(eingabe))


def _vom_nutzer(schritt: Koerper) -> list[Any]:
    teile = als_liste(schritt.get("content", schritt.get("text")))
    return [Medium(teil) if als_objekt(teil).get("type") in _MEDIEN else teil for teil in teile]


def _rueckgabe(schritt: Koerper) -> list[Any]:
    """A text is taken both bare and in Gemini's wrapper."""
    inhalt, kennung = ohne_huelle(schritt.get("result")), schritt.get("call_id")
    return [Rueckgabe(schritt, inhalt, kennung, schritt.get("name"), ist_geflaggt(schritt))]


# Its calls are spelled as in Responses.
_VERLAUF = Verlaufsform(
    arten={
        "system_input": Bauart(rolle=Rolle.SYSTEM),
        "user_input": Bauart(_vom_nutzer, Rolle.NUTZER),
        "model_output": Bauart(),
        "thought": Bauart(denkfeld("summary")),
        "function_result": Bauart(_rueckgabe, Rolle.WERKZEUG),
    },
    eintraege=_mit_nutzerschritt,
)

INTERACTIONS = Schnittstelle(
    name="Gemini Interactions",
    erkennt=_erkennt,
    lies=_lies,
    stoppgruende={
        "requires_action": Ende.NORMAL,
        **dict.fromkeys(("budget_exceeded", "requires_continuation"), Ende.LIMIT),
    },
    grenze=(("generation_config", "max_output_tokens"),),
    auftakt=("system_instruction",),
    gespraech=("input",),
    mit_auftakt=lambda anfrage, auftakt: anfrage | {"system_instruction": auftakt},
    werkzeug=lambda funktion: {
        "type": "function",
        **{name: wert for name, wert in funktion.items() if name != "strict"},
    },
    nachgeladen=(
        Nachladung("system_input", ("added_tools",)),
        Nachladung("tool_search_result", ("result",)),
    ),
    gedaechtnis=Gedaechtnis((("previous_interaction_id",),), (), _eintraege, _zug),
    verlauf=_VERLAUF,
    adressen=(
        Adresse(
            "/interactions",
            verlangt=("model", "agent", "input"),
            kopfzeilen=google_schluessel,
            anbieter="Gemini",
        ),
    ),
)
