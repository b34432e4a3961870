"""The foreign formats that every command takes as they are, each recognised by its records."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from analyse.importe import (
    batch,
    bfcl_gespraeche,
    har,
    inspect,
    litellm,
    promptfoo,
    tau_bench,
    transkript,
    vcr,
)
from analyse.importe.funde import Beilage, Fremdfund
from analyse.importe.spuren import jaeger, konventionen, langfuse, otlp
from analyse.meldung import Warnung


class Fremdformat(Struct, frozen=True):
    """`luecke` says what it never tells. `verbinde` gets the values of all halves of one key."""

    name: str
    erkennt: Callable[[dict[str, Any]], bool]
    lies: Callable[[dict[str, Any]], Iterable[Fremdfund]]
    luecke: Warnung = ""
    verbinde: Callable[[list[Any]], Iterable[Fremdfund]] = lambda _: ()
    # Its steps never go on in another file.
    abgeschlossen: bool = False
    beilage: Callable[[str], Beilage] = lambda _: Beilage()  # by the log's path


_OHNE_STOPP = (
    "There are no stop reasons, tokens or times, so a cut call cannot be told from a format error."
)

# Transcripts come first, since people add fields of any name to them.
FORMATE = (
    Fremdformat("transcripts", transkript.erkennt, transkript.lies, _OHNE_STOPP),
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
BEKANNTE = f"Besides protocols, these are read: {', '.join(format.name for format in FORMATE)}."


def format_von(satz: object) -> Fremdformat | None:
    """A protocol's line may have any further fields. Only a transcript has a `fall` too."""
    if isinstance(satz, dict):
        for format in FORMATE:
            if ("fall" not in satz or format.lies is transkript.lies) and format.erkennt(satz):
                return format
    return None
