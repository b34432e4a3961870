"""What a request tells about the step before it: the tools' results, or where that step is held.

A history grows with every step, so it is read from its end, and only back to the model's last turn.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from msgspec import Raw, Struct

from analyse.begriffe import Werkzeugergebnis
from analyse.jsonwerte import als_text, lade, zerlege
from analyse.schnittstellen.lesen.anfrage import (
    ERGEBNISMARKE,
    GEDAECHTNISSE,
    GESPRAECHSFELDER,
    wert_bei,
)
from analyse.schnittstellen.lesen.antwort import SCHNITTSTELLEN
from analyse.schnittstellen.lesen.nachrichten import rolle_von, text_in
from analyse.schnittstellen.schnittstelle import MODELLROLLEN, WERKZEUGROLLEN

_VORGAENGER = [pfad for g in GEDAECHTNISSE for pfad in g.vorgaenger]
_FAEDEN = [pfad for g in GEDAECHTNISSE for pfad in g.faden]
_FORTSETZUNGEN = [feld for s in SCHNITTSTELLEN for feld in s.fortsetzung]
_KENNFELDER = ("id", "tool_call_id", "tool_use_id", "call_id", "toolUseId")
_TEILFELDER = (
    *("content", "parts", "tool_calls", "toolUse", "toolResult"),
    *("functionCall", "function_call", "functionResponse", "function_response"),
)


class Anschluss(Struct, frozen=True):
    """How a request goes on from what the server holds: by an answer's id, or a conversation's."""

    vorgaenger: str | None
    faden: str | None
    fortsetzung: bool = False  # an SDK asks for the rest of an unfinished answer


class _Fund(Struct, frozen=True, gc=False):
    """A result as it stands in a history."""

    inhalt: Any
    kennung: Any = None
    name: Any = None
    gescheitert: bool = False
    mit_huelle: bool = False  # Interactions takes a text both bare and in Gemini's wrapper


def anschluss_von(koerper: dict[str, Raw]) -> Anschluss:
    def erste_kennung(pfade: list[tuple[str, ...]]) -> str | None:
        werte = (wert_bei(koerper, pfad) for pfad in pfade)
        return next((wert for wert in werte if isinstance(wert, str)), None)

    fortsetzung = any(wert_bei(koerper, (feld,)) for feld in _FORTSETZUNGEN)
    return Anschluss(erste_kennung(_VORGAENGER), erste_kennung(_FAEDEN), fortsetzung)


def _sind_teile(inhalt: Any) -> bool:
    return isinstance(inhalt, list) and all(isinstance(t, dict) and "type" in t for t in inhalt)


def _text_von(inhalt: Any) -> str:
    """Parts of text are joined; any other value is its JSON."""
    if _sind_teile(inhalt):
        texte = [teil.get("text") for teil in inhalt]
        if any(isinstance(text, str) for text in texte):
            return "\n".join(text for text in texte if isinstance(text, str))
    return inhalt if isinstance(inhalt, str) else "" if inhalt is None else als_text(inhalt)


def _ohne_huelle(wert: Any) -> Any:
    """Gemini takes only objects, so a text travels as {"result": text}."""
    if isinstance(wert, dict) and len(wert) == 1:
        return next((wert[n] for n in ("result", "output", "content") if n in wert), wert)
    return wert


def _als_textteil(teil: dict[str, Any]) -> dict[str, Any]:
    """Cohere's document holds a text or an object, and Anthropic's may hold a text."""
    if teil["type"] != "document":
        return teil
    if isinstance(dokument := teil.get("document"), dict) and "data" in dokument:
        return {"type": "text", "text": _text_von(_ohne_huelle(dokument["data"]))}
    quelle = teil.get("source")
    if isinstance(quelle, dict) and quelle.get("type") == "text":
        return {"type": "text", "text": _text_von(quelle.get("data"))}
    return teil


def ergebnistext(inhalt: Any) -> str:
    return _text_von(list(map(_als_textteil, inhalt)) if _sind_teile(inhalt) else inhalt)


def _aus_bloecken(bloecke: Any) -> Any:
    """Bedrock's blocks hold a text or any JSON."""
    if not (isinstance(bloecke, list) and all(isinstance(block, dict) for block in bloecke)):
        return bloecke
    werte = [block[feld] for block in bloecke for feld in ("text", "json") if feld in block]
    return "\n".join(wert if isinstance(wert, str) else als_text(wert) for wert in werte)


def _ist_gescheitert(teil: dict[str, Any]) -> bool:
    geflaggt = teil.get("is_error") is True or teil.get("isError") is True
    return geflaggt or teil.get("status") in ("failed", "error")


def _brach_ab(ausgaben: Any) -> bool:
    enden = (
        (a.get("outcome") for a in ausgaben if isinstance(a, dict))
        if isinstance(ausgaben, list)
        else ()
    )
    return any(
        isinstance(e, dict) and (e.get("exit_code") or e.get("type") == "timeout") for e in enden
    )


def _funde(teil: Any) -> Iterator[_Fund]:
    if isinstance(teil, list):
        yield from (fund for stueck in teil for fund in _funde(stueck))
    elif isinstance(teil, str) and teil.startswith(ERGEBNISMARKE):
        for block in teil.split(ERGEBNISMARKE)[1:]:
            yield _Fund(block.partition("</tool_response>")[0].strip("\n"))
    elif not isinstance(teil, dict):
        return
    elif isinstance(gemini := teil.get("functionResponse", teil.get("function_response")), dict):
        wert = gemini.get("response")
        gescheitert = isinstance(wert, dict) and bool(wert.get("error"))
        yield _Fund(_ohne_huelle(wert), gemini.get("id"), gemini.get("name"), gescheitert)
    elif isinstance(bedrock := teil.get("toolResult"), dict):
        inhalt = _aus_bloecken(bedrock.get("content"))
        yield _Fund(inhalt, bedrock.get("toolUseId"), None, _ist_gescheitert(bedrock))
    elif teil.get("type") == "tool_result":
        yield _Fund(teil.get("content"), teil.get("tool_use_id"), None, _ist_gescheitert(teil))
    elif (art := str(teil.get("type"))).endswith(("_output", "function_result")):
        inhalt = teil.get("output", teil.get("result"))
        gescheitert = _ist_gescheitert(teil) or (art == "shell_call_output" and _brach_ab(inhalt))
        yield _Fund(
            inhalt, teil.get("call_id"), teil.get("name"), gescheitert, art == "function_result"
        )
    elif teil.get("role") in WERKZEUGROLLEN and "parts" not in teil:
        inhalt, kennung = teil.get("content"), teil.get("tool_call_id")
        markierte = list(_funde(inhalt)) if isinstance(inhalt, str) and not kennung else []
        name = teil.get("name") or teil.get("tool_name")
        yield from markierte or [_Fund(inhalt, kennung, name, _ist_gescheitert(teil))]
    else:
        yield from _funde([teil.get(feld) for feld in ("content", "parts", "text")])


def ergebnisse_in(teil: Any) -> Iterator[Werkzeugergebnis]:
    """In a message that is not the model's, or in a part of one."""
    for fund in _funde(teil):
        text = ergebnistext(_ohne_huelle(fund.inhalt) if fund.mit_huelle else fund.inhalt)
        kennung, name = (str(wert) if wert else None for wert in (fund.kennung, fund.name))
        yield Werkzeugergebnis(text, kennung, name, fund.gescheitert)


def verpackte_ergebnisse(teil: Any) -> list[str]:
    """For telling histories apart, which may differ in no more than a document's id."""
    return [_text_von(fund.inhalt) for fund in _funde(teil)]


def _von_hinten(koerper: dict[str, Raw]) -> Iterator[Any]:
    if (verlauf := next(filter(None, map(koerper.get, GESPRAECHSFELDER)), None)) is None:
        return iter(())
    return map(lade, reversed(rohe if isinstance(rohe := zerlege(verlauf), list) else [verlauf]))


def letzte_ergebnisse(
    koerper: dict[str, Raw], kennungen: Collection[str | None] = ()
) -> list[Werkzeugergebnis]:
    """The results that follow the model's last turn, in their order.

    Some applications put each result right behind its call. Only the `kennungen` of that turn's
    calls tell this from several turns, and so lead further back.
    """
    ergebnisse: list[Werkzeugergebnis] = []
    fehlende, weiter_zurueck = set(kennungen) - {None}, False
    for nummer, nachricht in enumerate(_von_hinten(koerper)):
        if rolle_von(nachricht) not in MODELLROLLEN:
            neue = list(ergebnisse_in(nachricht))
            if weiter_zurueck and not (neue and all(e.id in fehlende for e in neue)):
                break
            ergebnisse[:0] = neue
        # Words at the very end are the start of an answer, which the application wrote.
        elif nummer or nachricht.get("tool_calls") or not text_in(nachricht):
            fehlende -= {ergebnis.id for ergebnis in ergebnisse}
            if not (weiter_zurueck := bool(fehlende)):
                break
    return ergebnisse


def letzte_modellnachrichten(koerper: dict[str, Raw], fragen: int, zuege: int) -> Iterator[Any]:
    """Backwards, as far as that many messages of the user and turns of the model reach."""
    danach = ""
    for nachricht in _von_hinten(koerper):
        if (rolle := rolle_von(nachricht)) in MODELLROLLEN:
            zuege -= rolle != danach
            yield nachricht
        elif rolle == "user" and (text := text_in(nachricht)):
            fragen -= not text.startswith(ERGEBNISMARKE)
            if fragen <= 0 and zuege <= 0:
                return
        danach = rolle


def _ohne_kennungen(teil: Any) -> Any:
    if isinstance(teil, list):
        return list(map(_ohne_kennungen, teil))
    # Such an item is nothing but its id.
    if not isinstance(teil, dict) or teil.get("type") == "item_reference":
        return teil
    ist_ergebnis = teil.get("type") == "tool_result" or "tool_call_id" in teil
    ist_ergebnis |= teil.get("role") in WERKZEUGROLLEN and "parts" not in teil
    return {
        name: _ohne_kennungen(wert) if name in _TEILFELDER and not ist_ergebnis else wert
        for name, wert in teil.items()
        if name not in _KENNFELDER
    }


def ohne_aufrufkennungen(anfrage: dict[str, Any]) -> dict[str, Any]:
    """Frameworks make up their own. An id within arguments or a result is data, and stays."""
    verlaeufe = (feld for feld in GESPRAECHSFELDER if feld in anfrage)
    return anfrage | {feld: _ohne_kennungen(anfrage[feld]) for feld in verlaeufe}


class _MitKennung(Protocol):
    @property
    def id(self) -> str | None: ...


E = TypeVar("E", bound=_MitKennung)


def ordne_zu(
    kennungen: Sequence[str | None], eigene: Sequence[E | None], spaetere: Sequence[E]
) -> list[E | None]:
    """A result for each call, given by its id: the line's own, or else the next request's.

    Ids repeat between steps and are often missing, so they only sort the results within one step.
    """
    nach_kennung = {ergebnis.id: ergebnis for ergebnis in spaetere}
    eindeutig = len(set(kennungen) - {None}) == len(kennungen) and len(nach_kennung) == len(
        spaetere
    )
    if eindeutig and nach_kennung.keys() <= set(kennungen):
        geordnet = list(map(nach_kennung.get, kennungen))
    else:
        geordnet = list(spaetere)
    a, b = dict(enumerate(eigene)), dict(enumerate(geordnet))
    return [a.get(nummer) or b.get(nummer) for nummer in range(len(kennungen))]
