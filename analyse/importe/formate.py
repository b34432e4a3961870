"""The foreign formats that every command takes as they are, each recognised by its records."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyse.importe import (
    batch,
    bfcl_gespraeche,
    har,
    inspect,
    litellm,
    promptfoo,
    sharegpt,
    tau2,
    tau_bench,
    transkript,
    vcr,
)
from analyse.importe.agenten import atif, codex, harbor
from analyse.importe.agenten import claude_code as claude
from analyse.importe.agenten import mini_swe_agent as mini
from analyse.importe.funde import Beilage, Fremdfund
from analyse.importe.nachbarn import Saetze
from analyse.importe.spuren import jaeger, konventionen, langfuse, otlp
from analyse.meldung import Warnung


class Fremdformat(Struct, frozen=True):
    """`luecke` says what it never tells. `verbinde` gets the values of all halves of one key."""

    name: str
    erkennt: Callable[[dict[str, Any]], bool]
    lies: Callable[[dict[str, Any]], Iterable[Fremdfund]] = lambda _: ()
    luecke: Warnung = ""
    verbinde: Callable[[list[Any]], Iterable[Fremdfund]] = lambda _: ()
    # Its steps never go on in another file.
    abgeschlossen: bool = False
    beilage: Callable[[str], Beilage] = lambda _: Beilage()  # by the log's path
    # In place of `lies`, where a record needs the rest of its file, or others beside it.
    lies_datei: Callable[[Saetze, Path], Iterable[Fremdfund]] | None = None


def _agent(
    name: str, erkennt: Callable[[dict[str, Any]], bool], lies: harbor.Agentenleser, luecke: str
) -> Fremdformat:
    return Fremdformat(name, erkennt, luecke=luecke, lies_datei=harbor.als_versuche(lies))


def _lies_sharegpt(satz: dict[str, Any]) -> Iterable[Fremdfund]:
    return transkript.lies(sharegpt.als_transkript(satz), mit_flaggen=False)


_OHNE_STOPP = (
    "There are no stop reasons, tokens or times, so a cut call cannot be told from a format error."
)

# People add fields of any name to transcripts, so only a sure sign comes before those. Of one
# conversation's forms, the first counts.
FORMATE = (
    _agent("mini-swe-agent's trajectories", mini.erkennt, mini.lies, mini.LUECKE),
    Fremdformat("tau2-bench results", tau2.erkennt, tau2.lies, tau2.LUECKE, beilage=tau2.beilage),
    Fremdformat("transcripts", transkript.erkennt, transkript.lies, _OHNE_STOPP),
    Fremdformat("ShareGPT records", sharegpt.erkennt, _lies_sharegpt, _OHNE_STOPP),
    _agent("Claude Code's transcripts", claude.erkennt, claude.lies, claude.LUECKE),
    _agent("Codex's rollouts", codex.erkennt, codex.lies, codex.LUECKE),
    _agent("ATIF", atif.erkennt, atif.lies, atif.LUECKE),
    _agent(
        "Claude Code's stream-json", claude.erkennt_strom, claude.lies_strom, claude.STROMLUECKE
    ),
    Fremdformat("Harbor's results", harbor.erkennt, luecke=harbor.LUECKE, lies_datei=harbor.lies),
    Fremdformat("tau-bench results", tau_bench.erkennt, tau_bench.lies, _OHNE_STOPP),
    Fremdformat(otlp.NAME, otlp.erkennt, otlp.lies, verbinde=konventionen.verbinde),
    Fremdformat("a vcrpy cassette", vcr.erkennt, vcr.lies, vcr.LUECKE, abgeschlossen=True),
    Fremdformat("HAR", har.erkennt, har.lies, abgeschlossen=True),
    Fremdformat(jaeger.NAME, jaeger.erkennt, jaeger.lies, verbinde=konventionen.verbinde),
    Fremdformat(langfuse.NAME, langfuse.erkennt, langfuse.lies, langfuse.LUECKE, langfuse.verbinde),
    Fremdformat("LiteLLM's logs", litellm.erkennt, litellm.lies, litellm.LUECKE),
    Fremdformat("promptfoo's results", promptfoo.erkennt, promptfoo.lies, promptfoo.LUECKE),
    Fremdformat("an Inspect log", inspect.erkennt, inspect.lies),
    Fremdformat("batch results", batch.erkennt, batch.lies, batch.LUECKE, batch.verbinde),
    Fremdformat(
        "BFCL's multi-turn results",
        bfcl_gespraeche.erkennt,
        bfcl_gespraeche.lies,
        bfcl_gespraeche.LUECKE,
        beilage=bfcl_gespraeche.beilage,
    ),
)


def format_von(satz: object) -> Fremdformat | None:
    """A protocol's line may have any further fields. Only a transcript has a `fall` too."""
    if isinstance(satz, dict):
        for format in FORMATE:
            mit_fall = format.lies in (transkript.lies, _lies_sharegpt)
            if ("fall" not in satz or mit_fall) and format.erkennt(satz):
                return format
    return None
