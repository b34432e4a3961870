"""Chat Completions, and the legacy Completions that share their envelope."""

from typing import Any

from msgspec import Struct, convert

from analyse.begriffe import Antwort, Ende, Rohaufruf
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.schnittstelle import (
    Schnittstelle,
    tokens,
    verbinde,
)
from analyse.schnittstellen.serverfehler import OHNE_STOPP, fehlertext

CHATPFAD = "/chat/completions"


class _Funktion(Struct, gc=False):
    name: str | None = None
    arguments: Any = None
    input: str | None = None


class _Aufruf(Struct, gc=False):
    index: int | None = None
    id: str | int | None = None
    function: _Funktion | None = None
    custom: _Funktion | None = None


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
    tool_calls: list[_Aufruf] | None = None
    function_call: _Funktion | None = None


class _Wahl(Struct, gc=False):
    index: int | None = None
    message: _Nachricht | None = None
    delta: _Nachricht | None = None
    text: str | None = None
    finish_reason: str | None = None
    native_finish_reason: str | None = None
    error: Any = None


class _Ereignis(Struct, gc=False):
    choices: list[_Wahl] | None = None
    usage: Any = None
    model: str | None = None


class _Entwurf:
    """A call that may still be arriving in pieces."""

    def __init__(self) -> None:
        self.id: str | None = None
        self.name = ""
        self.stuecke: list[str] = []
        self.objekt: Any = None
        self.freitext = False
        self.herkunft: list[int] = []

    def ergaenze(self, teil: _Aufruf) -> None:
        if teil.id and not self.id:
            self.id = str(teil.id)
        if teil.custom:
            self.freitext = True
        if (funktion := teil.function or teil.custom) is None:
            return
        if funktion.name and funktion.name != self.name:
            self.name += funktion.name
        argumente = funktion.input if self.freitext else funktion.arguments
        if isinstance(argumente, str):
            self.stuecke.append(argumente)
        elif argumente is not None:
            self.objekt = argumente

    def als_rohaufruf(self) -> Rohaufruf:
        text = verbinde(self.stuecke)
        argumente = text if text or self.objekt is None else self.objekt
        return Rohaufruf(self.name, {"input": text} if self.freitext else argumente, self.id)


def _beginnt_neu(teil: _Aufruf, bisher: _Entwurf) -> bool:
    if teil.id and bisher.id:
        return str(teil.id) != bisher.id
    # Without ids, only a second name with fresh arguments after finished ones shows a new call.
    funktion = teil.function
    if not (funktion and funktion.name and bisher.stuecke):
        return False
    return bisher.stuecke[-1].rstrip().endswith("}") and str(funktion.arguments).startswith("{")


def _aus_stuecken(teile: list[_Aufruf]) -> list[_Entwurf]:
    entwuerfe: list[_Entwurf] = []
    nach_index: dict[int | None, _Entwurf] = {}
    nach_id: dict[str | int, _Entwurf] = {}
    for nummer, teil in enumerate(teile):
        entwurf = nach_index.get(teil.index)
        if teil.index is None and teil.id:
            entwurf = nach_id.get(teil.id)
        benannt = teil.id or (teil.function and teil.function.name)
        if entwurf is None or (benannt and _beginnt_neu(teil, entwurf)):
            entwuerfe.append(entwurf := _Entwurf())
        nach_index[teil.index] = nach_index[None] = entwurf
        if teil.id:
            nach_id[teil.id] = entwurf
        entwurf.ergaenze(teil)
        entwurf.herkunft.append(nummer)
    return entwuerfe


def stuecke_je_aufruf(stuecke: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """A stream's call deltas, grouped as the reader groups them."""
    entwuerfe = _aus_stuecken(convert(stuecke, list[_Aufruf], strict=False))
    return [[stuecke[nummer] for nummer in entwurf.herkunft] for entwurf in entwuerfe]


def _ganzer_aufruf(teil: _Aufruf) -> Rohaufruf:
    kennung = str(teil.id) if teil.id else None
    if teil.custom:
        return Rohaufruf(teil.custom.name, {"input": teil.custom.input or ""}, kennung)
    funktion = teil.function or _Funktion()
    return Rohaufruf(funktion.name, funktion.arguments, kennung)


def _gedanke(teil: _Teil) -> str:
    if isinstance(teil.thinking, list):
        return "".join(map(_gedanke, teil.thinking))
    return teil.thinking or teil.text or (teil.summary if isinstance(teil.summary, str) else "")


def _sammle(nachricht: _Nachricht, text: list[str], denken: list[str]) -> list[_Aufruf]:
    if isinstance(nachricht.content, list):
        text += (teil.text or "" for teil in nachricht.content if teil.type != "thinking")
        denken += (_gedanke(teil) for teil in nachricht.content if teil.type == "thinking")
    elif stueck := nachricht.content or nachricht.refusal:
        text.append(stueck)
    # Servers in transition send the same reasoning under several names.
    if gedanke := nachricht.reasoning or nachricht.reasoning_content:
        denken.append(gedanke)
    elif nachricht.reasoning_details:
        denken += map(_gedanke, nachricht.reasoning_details)
    if nachricht.function_call and not nachricht.tool_calls:
        return [_Aufruf(function=nachricht.function_call)]
    return nachricht.tool_calls or []


def _stoppgrund(wahl: _Wahl) -> str | None:
    # A router may smooth over the provider's own word for the limit.
    ursprung = (wahl.native_finish_reason or "").lower()
    if ursprung in _LIMIT and (wahl.finish_reason or "").lower() not in (*_LIMIT, "error"):
        return wahl.native_finish_reason
    return wahl.finish_reason or wahl.native_finish_reason


def _lies(rohe: Ereignisse, erstes: dict[str, Any]) -> Antwort:
    text: list[str] = []
    denken: list[str] = []
    teile: list[_Aufruf] = []
    stopp = modell = fehler = None
    verbrauch, strom, leer = None, False, True
    for ereignis in rohe.als(_Ereignis):
        verbrauch, modell = ereignis.usage or verbrauch, ereignis.model or modell
        for wahl in ereignis.choices or ():
            if wahl.index:
                continue
            leer, strom = False, strom or wahl.delta is not None
            if nachricht := wahl.delta or wahl.message:
                teile += _sammle(nachricht, text, denken)
            elif wahl.text:
                text.append(wahl.text)
            if wahl.finish_reason or wahl.native_finish_reason:
                stopp = stopp if stopp in _LIMIT else _stoppgrund(wahl)
            fehler = wahl.error or fehler
            break
    if strom:
        aufrufe = tuple(entwurf.als_rohaufruf() for entwurf in _aus_stuecken(teile))
    else:
        aufrufe = tuple(map(_ganzer_aufruf, teile))
    if leer or (strom and not stopp):
        fehler = fehler or ("the answer has no choices" if leer else OHNE_STOPP)
    return Antwort(
        verbinde(text),
        verbinde(denken),
        aufrufe,
        stopp,
        tokens_ein=tokens(verbrauch, "prompt_tokens"),
        tokens_aus=tokens(verbrauch, "completion_tokens"),
        modell=modell,
        fehler=fehlertext(fehler) if fehler else None,
    )


_LIMIT = ("length", "model_length", "max_tokens", "max_output_tokens")

CHAT = Schnittstelle(
    name="Chat Completions",
    erkennt=lambda ereignis: "choices" in ereignis,
    lies=_lies,
    stoppgruende={
        **dict.fromkeys(_LIMIT, Ende.LIMIT),
        "content_filter": Ende.FILTER,
        "error": Ende.ABBRUCH,
        "abort": Ende.ABBRUCH,
    },
    grenze=(("max_completion_tokens",), ("max_tokens",)),
    gespraech=("messages", "prompt"),
    pfade="(?:/chat)?/completions",
)
