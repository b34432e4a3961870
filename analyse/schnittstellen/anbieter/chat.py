"""Chat Completions, and the legacy Completions that share their envelope."""

import re
from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Ende, Rohaufruf, Rolle, Verbrauch
from analyse.fehler import Zeilenfehler
from analyse.protokoll.aufrufe import rohaufruf
from analyse.schnittstellen.aufrufstuecke import Aufrufstueck, Funktion, aufrufe_aus
from analyse.schnittstellen.bausteine import (
    ERGEBNISMARKE,
    Bauart,
    Gedanke,
    Rueckgabe,
    Unbekanntes,
    Verlaufsform,
    als_kennung,
    als_liste,
    als_objekt,
    denkfeld,
    ist_geflaggt,
)
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.lesen.serverfehler import OHNE_STOPP, fehlertext, verschweigt_fehler
from analyse.schnittstellen.schnittstelle import (
    SYSTEMROLLEN,
    Adresse,
    Koerper,
    Schnittstelle,
    fuer_azure,
    nach_grund,
    verbinde,
)
from analyse.schnittstellen.verbrauch import genannte_kosten, letzter_stand, tokens, verbrauch_aus

CHATPFAD = "/chat/completions"
_LIMIT = ("length", "model_length", "max_tokens", "max_output_tokens")
_FREMDE_AUFRUFE = ("tool_use", "tool_call", "function_call")
_OHNE_WORTE = re.compile("thinking|reasoning|reference|image|audio|video|file|document")


class _Teil(Struct, gc=False):
    type: str = "text"
    text: str | None = None
    summary: str | list[Any] | None = None
    thinking: "str | list[_Teil] | None" = None


class _Nachricht(Struct, gc=False):
    content: str | list[_Teil] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[_Teil] | None = None
    tool_calls: list[Aufrufstueck] | None = None
    function_call: Funktion | None = None
    tool_call_id: str | None = None  # Mistral's result of a call that it has run itself


class _Wahl(Struct, gc=False):
    index: int | None = None
    message: _Nachricht | None = None
    messages: list[_Nachricht] | None = None
    delta: _Nachricht | None = None
    text: str | None = None
    finish_reason: str | None = None
    native_finish_reason: str | None = None
    error: Any = None


class _Ereignis(Struct, gc=False):
    choices: list[_Wahl] | None = None
    usage: Any = None
    model: str | None = None


def _gedanke(teil: _Teil) -> str:
    if isinstance(teil.thinking, list):
        return "".join(map(_gedanke, teil.thinking))
    return teil.thinking or teil.text or (teil.summary if isinstance(teil.summary, str) else "")


class _Gesagtes(Struct, gc=False):
    text: list[str] = []
    denken: list[str] = []
    teile: list[Aufrufstueck] = []
    erledigte: list[str] = []

    def nimm(self, nachricht: _Nachricht) -> None:
        if nachricht.tool_call_id:
            self.erledigte.append(nachricht.tool_call_id)
            return
        if isinstance(inhalt := nachricht.content, list):
            if any(teil.type in _FREMDE_AUFRUFE for teil in inhalt):
                raise Zeilenfehler("the answer has a call among its `content`, in no known shape")
            if any(teil.text is None and not _OHNE_WORTE.search(teil.type) for teil in inhalt):
                raise Zeilenfehler("the answer has a part among its `content` of no known shape")
            self.text += (teil.text or "" for teil in inhalt if teil.type != "thinking")
            self.denken += (_gedanke(teil) for teil in inhalt if teil.type == "thinking")
        elif stueck := inhalt or nachricht.refusal:
            self.text.append(stueck)
        # Servers in transition send the same reasoning under several names.
        if gedanke := nachricht.reasoning or nachricht.reasoning_content:
            self.denken.append(gedanke)
        elif nachricht.reasoning_details:
            self.denken += map(_gedanke, nachricht.reasoning_details)
        if nachricht.tool_calls:
            self.teile += nachricht.tool_calls
        elif nachricht.function_call:
            self.teile.append(Aufrufstueck(function=nachricht.function_call))

    def nimm_ganzes(self, wahl: _Wahl) -> None:
        """Mistral may have several messages, and legacy Completions have only a text."""
        for nachricht in wahl.messages or [wahl.message or _Nachricht(wahl.text)]:
            self.nimm(nachricht)


def verbrauch(zahlen: dict[str, Any]) -> Verbrauch:
    cache = geschrieben = denken = None
    if eingabe := zahlen.get("prompt_tokens_details"):
        cache, geschrieben = tokens(eingabe, "cached_tokens"), tokens(eingabe, "cache_write_tokens")
    if cache is None and "prompt_cache_hit_tokens" in zahlen:  # DeepSeek's
        cache = tokens(zahlen, "prompt_cache_hit_tokens")
    if "cache_creation_input_tokens" in zahlen:  # LiteLLM's
        geschrieben = tokens(zahlen, "cache_creation_input_tokens") or geschrieben
    if ausgabe := zahlen.get("completion_tokens_details"):
        denken = tokens(ausgabe, "reasoning_tokens")
    return verbrauch_aus(
        tokens(zahlen, "prompt_tokens"),
        tokens(zahlen, "completion_tokens"),
        cache=cache,
        geschrieben=geschrieben,
        denken=denken,
        gesamt=tokens(zahlen, "total_tokens"),
        kosten=genannte_kosten(zahlen),
    )


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    gesagt = _Gesagtes()
    stopp = ursprung = modell = fehler = None
    staende, strom, leer = [], False, True
    for ereignis in rohe.als(_Ereignis):
        if ereignis.usage:
            staende.append(ereignis.usage)
        modell = ereignis.model or modell
        for wahl in ereignis.choices or ():
            if wahl.index:
                continue
            leer, strom = False, strom or wahl.delta is not None
            if wahl.delta:
                gesagt.nimm(wahl.delta)
            else:
                gesagt.nimm_ganzes(wahl)
            if (wahl.finish_reason or wahl.native_finish_reason) and stopp not in _LIMIT:
                ursprung = wahl.native_finish_reason or ursprung
                stopp = wahl.finish_reason or ursprung
            fehler = wahl.error or fehler
            break
    if leer:
        fehler = fehler or "the answer has no choices"
    elif strom and not stopp and (not rohe.abgeschlossen or verschweigt_fehler(rohe.koerper)):
        fehler = fehler or OHNE_STOPP
    alle = aufrufe_aus(gesagt.teile, strom, stopp in _LIMIT) if gesagt.teile else ()
    erledigte = tuple(a for a in alle if a.id in gesagt.erledigte) if gesagt.erledigte else ()
    return Antwort(
        verbinde(gesagt.text),
        verbinde(gesagt.denken),
        tuple(a for a in alle if a not in erledigte) if erledigte else alle,
        stopp,
        Ende.NORMAL,
        verbrauch(letzter_stand(staende)),
        modell,
        fehlertext(fehler) if fehler else None,
        stopp_des_anbieters=ursprung,
        anbieteraufrufe=erledigte,
    )


_STOPPGRUENDE = {
    Ende.NORMAL: "stop tool_calls function_call eos eos_token repetition",
    Ende.LIMIT: " ".join(_LIMIT),
    Ende.FILTER: "content_filter sensitive",
    Ende.VERWORFEN: "function_call_filter",
    Ende.ABBRUCH: "error abort insufficient_system_resource network_error",
}
_PFADE = "(?:/chat)?/completions"


def _aufruf(eintrag: Any) -> Rohaufruf | Unbekanntes:
    if not isinstance(eintrag, dict):
        return Unbekanntes(eintrag)
    kennung, freitext = als_kennung(eintrag.get("id")), als_objekt(eintrag.get("custom"))
    if freitext.get("name"):
        return Rohaufruf(freitext["name"], {"input": freitext.get("input") or ""}, kennung)
    aufruf = rohaufruf(eintrag)
    return Rohaufruf(aufruf.name, aufruf.arguments, kennung)


def _alter_aufruf(nachricht: Koerper) -> list[Any]:
    """Some servers fill this field with empty values, or repeat `tool_calls` in it."""
    aufruf = nachricht["function_call"]
    leer = isinstance(aufruf, dict) and not any(aufruf.values())
    return [] if leer or nachricht.get("tool_calls") else [_aufruf(aufruf)]


def _vom_werkzeug(nachricht: Koerper) -> list[Any]:
    """One that only wraps its results, as parts or behind marks, is not a result itself."""
    inhalt, kennung = nachricht.get("content"), nachricht.get("tool_call_id")
    markiert = isinstance(inhalt, str) and inhalt.startswith(ERGEBNISMARKE) and not kennung
    if markiert or "parts" in nachricht:
        return [nachricht.get("content", nachricht.get("parts"))]
    name = nachricht.get("name") or nachricht.get("tool_name")
    return [Rueckgabe(nachricht, inhalt, kennung, name, ist_geflaggt(nachricht))]


_VERLAUF = Verlaufsform(
    rollen={
        **dict.fromkeys(SYSTEMROLLEN, Bauart(rolle=Rolle.SYSTEM)),
        "user": Bauart(rolle=Rolle.NUTZER),
        "assistant": Bauart(),
        **dict.fromkeys(("tool", "function", "ipython"), Bauart(_vom_werkzeug, Rolle.WERKZEUG)),
    },
    arten={
        "text": Bauart(),
        "refusal": Bauart(lambda teil: [teil.get("refusal") or teil.get("text")]),
    },
    beifelder={
        "tool_calls": lambda n: list(map(_aufruf, als_liste(n["tool_calls"]))),
        "function_call": _alter_aufruf,
        "refusal": lambda n: [] if n.get("content") else [n["refusal"]],
        "reasoning_content": denkfeld("reasoning_content"),
        "reasoning": lambda n: [] if n.get("reasoning_content") else [Gedanke(n["reasoning"])],
    },
    textfelder=("content", "text"),
    medienfelder=("image_url", "input_audio"),
    kennfelder=("id", "tool_call_id"),
)

CHAT = Schnittstelle(
    name="Chat Completions",
    erkennt=lambda ereignis: "choices" in ereignis,
    lies=_lies,
    stoppgruende=nach_grund(_STOPPGRUENDE),
    # llama.cpp prefers its own name.
    grenze=(("n_predict",), ("max_completion_tokens",), ("max_tokens",)),
    gespraech=("messages", "prompt"),
    verlauf=_VERLAUF,
    adressen=(
        Adresse(_PFADE, anbieter="OpenAI"),
        Adresse(
            f"(?P<ort>/deployments/(?P<modell>[^/]+)){_PFADE}",
            kopfzeilen=fuer_azure,
            anbieter="OpenAI",
        ),
    ),
)
