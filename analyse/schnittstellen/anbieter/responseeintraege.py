"""The items of a Response, and which of them are calls that the application has to run."""

from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any

from msgspec import UNSET, Struct, ValidationError, convert

from analyse.begriffe import Rohaufruf
from analyse.fehler import Zeilenfehler
from analyse.grenzen import MAX_AUFRUFE, ZU_VIELE
from analyse.protokoll.werkzeuge import CLIENTWERKZEUGE

_AUFRUFE = ("function_call", "custom_tool_call")
_CLIENTAUFRUFE = tuple(f"{name}_call" for name in CLIENTWERKZEUGE)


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


def text_von(teile: list[_Teil] | str | None) -> str:
    if isinstance(teile, str):
        return teile
    return "".join(teil.text or teil.refusal or "" for teil in teile or ())


def _ist_aufruf(eintrag: Eintrag) -> bool:
    """Whether the application has to run it."""
    if eintrag.type not in _CLIENTAUFRUFE:
        return eintrag.type in _AUFRUFE
    if eintrag.type == "tool_search_call":
        return bool(eintrag.execution == "client")
    return not isinstance(eintrag.environment, dict) or eintrag.environment.get("type") == "local"


def als_rohaufruf(eintrag: Eintrag) -> Rohaufruf:
    """A built-in tool is named by its type."""
    if eintrag.type in _CLIENTAUFRUFE:
        folge = eintrag.actions and {"actions": eintrag.actions}
        argumente = eintrag.operation or folge or eintrag.action or eintrag.arguments
        return Rohaufruf(eintrag.type.removesuffix("_call"), argumente, eintrag.call_id)
    freitext = eintrag.type == "custom_tool_call"
    argumente = {"input": eintrag.input} if freitext else eintrag.arguments
    return Rohaufruf(eintrag.name, argumente, eintrag.call_id, eintrag.namespace or UNSET)


def offene_aufrufe(eintraege: list[Eintrag]) -> Iterator[Eintrag]:
    """A shell that the provider runs has its output in the same answer."""
    erledigte = {e.call_id for e in eintraege if e.type == "shell_call_output"}
    aufrufe = filter(_ist_aufruf, eintraege)
    return (e for e in aufrufe if e.type != "shell_call" or e.call_id not in erledigte)


def anbieteraufrufe(eintraege: list[Eintrag]) -> Iterator[Rohaufruf]:
    offene = set(map(id, offene_aufrufe(eintraege)))
    for e in eintraege:
        if e.type.endswith(("_call", "_approval_request")) and id(e) not in offene:
            yield Rohaufruf(e.name or e.type.removesuffix("_call"), e.arguments)


def clientaufruf(eintrag: dict[str, Any]) -> Rohaufruf | None:
    """In a history, the call of a built-in tool that the application has run."""
    with suppress(ValidationError):
        if eintrag.get("type") in _CLIENTAUFRUFE and _ist_aufruf(e := convert(eintrag, Eintrag)):
            return als_rohaufruf(e)
    return None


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
