"""Holding a conversation on Anthropic's Messages."""

from collections.abc import Sequence

from msgspec import Struct

from analyse.begriffe import Antwort
from analyse.protokoll.format import objekt_in
from analyse.schnittstellen.anbieter.anthropic import ANTHROPIC
from analyse.schnittstellen.aufrufstuecke import argumenttext
from analyse.schnittstellen.bausteine import als_liste, als_objekt
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.schnittstelle import Koerper, verbinde
from analyse.schnittstellen.senden.sendeform import Ausgefuehrt, Modellzug, Sendeform

# The interface requires a limit.
_GRENZE = 4096
_TEXTFELDER = ("text", "thinking", "signature", "content", "encrypted_content")


class _Block(Struct):
    anfang: Koerper
    deltas: list[Koerper] = []
    unfertig: bool = False

    def ganz(self) -> Koerper:
        block = dict(self.anfang)
        for feld in _TEXTFELDER:
            if stuecke := [d[feld] for d in self.deltas if isinstance(d.get(feld), str)]:
                block[feld] = verbinde([str(block.get(feld) or ""), *stuecke])
        if zitate := [delta["citation"] for delta in self.deltas if "citation" in delta]:
            block["citations"] = als_liste(block.get("citations")) + zitate
        if argumente := argumenttext([delta.get("partial_json") or "" for delta in self.deltas]):
            block["input"] = objekt_in(argumente)
        return block


def _bloecke(koerper: str) -> list[Koerper]:
    alle, offene = list[_Block](), dict[str, _Block]()
    for ereignis in Ereignisse(koerper):
        inhalt = als_objekt(ereignis.get("message", ereignis)).get("content")
        alle += (_Block(als_objekt(block)) for block in als_liste(inhalt))
        if anfang := ereignis.get("content_block"):
            alle.append(_Block(anfang))
            offene[str(ereignis.get("index"))] = alle[-1]
        elif "index" in ereignis and (block := offene.get(str(ereignis["index"]))):
            block.deltas.append(als_objekt(ereignis.get("delta")))
            block.unfertig = bool(ereignis.get("incomplete"))
    return [block.ganz() for block in alle if not block.unfertig]


def _zug(koerper: str, antwort: Antwort) -> Modellzug:
    """Servers refuse a blank text, an empty turn, and a call that is not going to get a result."""
    kennungen = [aufruf.id for aufruf in antwort.aufrufe]
    bloecke = [
        block
        for block in _bloecke(koerper)
        if block.get("type") != "text" or (block.get("text") or "").strip()
        if block.get("type") != "tool_use" or block.get("id") in kennungen
    ]
    return [{"role": "assistant", "content": bloecke}] if bloecke else []


def _mit_ergebnissen(zug: Modellzug, alle: Sequence[Ausgefuehrt]) -> list[Koerper]:
    bloecke = [block for nachricht in zug for block in nachricht["content"]]
    if len(aufrufe := [block for block in bloecke if block.get("type") == "tool_use"]) != len(alle):
        aufrufe = [{"type": "tool_use", "name": a.aufruf.name} for a in alle]
        bloecke = [b for b in bloecke if b.get("type") not in ("text", "tool_use")] + aufrufe
    ergebnisse = []
    for aufruf, ausgefuehrt in zip(aufrufe, alle, strict=True):
        aufruf["id"] = aufruf.get("id") or ausgefuehrt.ersatzkennung
        if not isinstance(aufruf.get("input"), dict):
            aufruf["input"] = ausgefuehrt.aufruf.arguments
        ergebnis = {"type": "tool_result", "tool_use_id": aufruf["id"]}
        ergebnis["content"] = ausgefuehrt.ergebnis.text
        ergebnisse.append(
            ergebnis | ({"is_error": True} if ausgefuehrt.ergebnis.gescheitert else {})
        )
    return [{"role": "assistant", "content": bloecke}, {"role": "user", "content": ergebnisse}]


SENDEFORM = Sendeform(
    schnittstelle=ANTHROPIC,
    pfad="/messages",
    felder={
        "temperatur": "temperature",
        "max_tokens": "max_tokens",
        "max_completion_tokens": "max_tokens",
    },
    vorgaben={"max_tokens": _GRENZE},
    zug=_zug,
    mit_ergebnissen=_mit_ergebnissen,
)
