"""The items of a Response or of its history, and which are calls for the application to run."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from msgspec import UNSET, Struct

from analyse.begriffe import Rohaufruf, Rolle
from analyse.fehler import Zeilenfehler
from analyse.grenzen import MAX_AUFRUFE, ZU_VIELE
from analyse.protokoll.werkzeuge import CLIENTWERKZEUGE
from analyse.schnittstellen.bausteine import (
    Bauart,
    Gedanke,
    Rueckgabe,
    Verlaufsform,
    VomAnbieter,
    als_kennung,
    als_liste,
    als_objekt,
    ist_geflaggt,
)
from analyse.schnittstellen.schnittstelle import Koerper

_AUFRUFE = ("function_call", "custom_tool_call")
_AUFRUFENDEN = ("_call", "_approval_request")
_VIDEOFELDER = ("video_id", "start_seconds", "end_seconds", "modalities", "frames", "compression")
_CLIENTAUFRUFE = tuple(f"{name}_call" for name in (*CLIENTWERKZEUGE, "video_metadata"))


class _Teil(Struct):
    text: str | None = None
    refusal: str | None = None


class Eintrag(Struct, omit_defaults=True):
    type: str = ""
    id: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    input: Any = None
    content: list[_Teil] | str | None = None
    summary: list[_Teil] | None = None
    namespace: str | None = None
    status: Any = None
    # Of the built-in tools: what is to be done, and by whom.
    operation: Any = None
    action: Any = None
    actions: Any = None
    execution: Any = None
    environment: Any = None
    video_id: Any = None
    start_seconds: Any = None
    end_seconds: Any = None
    modalities: Any = None
    frames: Any = None
    compression: Any = None


_FELDER = frozenset(Eintrag.__struct_fields__)


def text_von(teile: list[_Teil] | str | None) -> str:
    if isinstance(teile, str):
        return teile
    return "".join(teil.text or teil.refusal or "" for teil in teile or ())


def _ist_aufruf(eintrag: Eintrag) -> bool:
    """Whether the application has to run it."""
    if eintrag.type not in _CLIENTAUFRUFE:
        return eintrag.type in _AUFRUFE
    if eintrag.type == "tool_search_call" or eintrag.type.startswith("video_"):
        return bool(eintrag.execution == "client")
    return not isinstance(eintrag.environment, dict) or eintrag.environment.get("type") == "local"


def als_rohaufruf(eintrag: Eintrag) -> Rohaufruf:
    """A built-in tool is named by its type."""
    if eintrag.type in _CLIENTAUFRUFE:
        folge = eintrag.actions and {"actions": eintrag.actions}
        argumente = eintrag.operation or folge or eintrag.action or eintrag.arguments
        if eintrag.type.startswith("video_"):
            argumente = {n: w for n in _VIDEOFELDER if (w := getattr(eintrag, n)) is not None}
        return Rohaufruf(eintrag.type.removesuffix("_call"), argumente, eintrag.call_id)
    freitext = eintrag.type == "custom_tool_call"
    argumente = {"input": eintrag.input} if freitext else eintrag.arguments
    return Rohaufruf(eintrag.name, argumente, eintrag.call_id, eintrag.namespace or UNSET)


def offene_aufrufe(eintraege: list[Eintrag]) -> Iterator[Eintrag]:
    """A shell that the provider runs has its output in the same answer."""
    erledigte = {e.call_id for e in eintraege if e.type == "shell_call_output"}
    aufrufe = filter(_ist_aufruf, eintraege)
    return (e for e in aufrufe if e.type != "shell_call" or e.call_id not in erledigte)


def _anbieteraufruf(eintrag: Eintrag) -> Rohaufruf:
    return Rohaufruf(eintrag.name or eintrag.type.removesuffix("_call"), eintrag.arguments)


def anbieteraufrufe(eintraege: list[Eintrag]) -> Iterator[Rohaufruf]:
    offene = set(map(id, offene_aufrufe(eintraege)))
    for e in eintraege:
        if e.type.endswith(_AUFRUFENDEN) and id(e) not in offene:
            yield _anbieteraufruf(e)


def mit_gestreamten(schluss: list[Eintrag], gestreamte: list[Eintrag]) -> list[Eintrag]:
    """The closing event may lack calls, or have them under other ids."""
    aufrufe = [e for e in gestreamte if _ist_aufruf(e) and (e.name or e.call_id)]
    if len(aufrufe) > MAX_AUFRUFE:
        raise Zeilenfehler(ZU_VIELE)
    uebrige, gefunden = list(filter(_ist_aufruf, schluss)), {}
    for merkmal in map(attrgetter, ("id", "call_id", "name", "type")):
        for nummer, aufruf in enumerate(aufrufe):
            gleiche = (
                e for e in uebrige if merkmal(e) == merkmal(aufruf) and e.name == aufruf.name
            )
            if nummer not in gefunden and merkmal(aufruf) and (gleicher := next(gleiche, None)):
                gefunden[nummer] = uebrige.pop(uebrige.index(gleicher))
    if len(gefunden) == len(aufrufe):
        return schluss
    alle = (gefunden.get(nummer, aufruf) for nummer, aufruf in enumerate(aufrufe))
    return [*(e for e in schluss if not _ist_aufruf(e)), *alle, *uebrige]


def _aufruf_im_verlauf(roh: Koerper) -> list[Any]:
    """A call that the provider ran may hold its own result."""
    eintrag = Eintrag(**{feld: wert for feld, wert in roh.items() if feld in _FELDER})
    eintrag.type, eintrag.call_id = str(eintrag.type), als_kennung(eintrag.call_id or eintrag.id)
    if _ist_aufruf(eintrag):
        return [als_rohaufruf(eintrag)]
    return [VomAnbieter(roh, _anbieteraufruf(eintrag), [roh.get("output"), roh.get("error")])]


def _rueckgabe(roh: Koerper) -> list[Any]:
    """A shell tells how each of its commands ended."""
    inhalt = roh.get("output", roh.get("result"))
    befehle = als_liste(inhalt) if roh["type"] == "shell_call_output" else ()
    enden = (als_objekt(als_objekt(befehl).get("outcome")) for befehl in befehle)
    gescheitert = ist_geflaggt(roh) or any(
        e.get("exit_code") or e.get("type") == "timeout" for e in enden
    )
    return [Rueckgabe(roh, inhalt, roh.get("call_id"), roh.get("name"), gescheitert)]


_ANWEISUNGEN = (
    "additional_tools",
    "configuration_update",
    "current_time_reminder",
    "compaction_trigger",
)

VERLAUF = Verlaufsform(
    arten={
        "message": Bauart(rolle=Rolle.NUTZER),
        **dict.fromkeys(("input_text", "output_text"), Bauart()),
        "reasoning": Bauart(
            lambda e: [
                Gedanke(e.get("content") or e.get("summary") or e.get("text") or e.get("thinking"))
            ]
        ),
        **dict.fromkeys(_AUFRUFENDEN, Bauart(_aufruf_im_verlauf)),
        "_output": Bauart(_rueckgabe, Rolle.WERKZEUG),
        "mcp_approval_response": Bauart(rolle=Rolle.WERKZEUG),
        **dict.fromkeys(_ANWEISUNGEN, Bauart(rolle=Rolle.SYSTEM)),
    },
    ergebnisarten=("_output", "mcp_call"),
    kennfelder=("call_id",),
    verweisarten=("item_reference",),
)
