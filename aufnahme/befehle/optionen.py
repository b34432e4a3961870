"""The options that the recording commands share, and reading their values."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Context, Option

from analyse.befehle.optionen import Stufen, Ueberschreiben, Ziel
from analyse.begriffe import Sendeart
from analyse.fehler import Eingabefehler
from analyse.grenzen import MAX_PARALLEL

McpUmgebung = Annotated[
    list[str] | None,
    Option(
        "--mcp-env", metavar="NAME", help="Pass this variable on to the MCP server. Repeatable."
    ),
]
McpKopfzeilen = Annotated[
    list[str] | None,
    Option(
        "--mcp-kopfzeile",
        metavar="'NAME: VALUE'",
        help="A header for an MCP server's URL; never stored. Repeatable.",
    ),
]


@dataclass
class Zieloptionen:
    """The protocol to write."""

    ziel: Ziel
    tag: Annotated[
        str | None, Option("--tag", metavar="TAG", help="The run's label. Default: ZIEL's name.")
    ] = None
    meta: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="A fact to store, such as the checkpoint. Repeatable."),
    ] = None
    anhaengen: Annotated[bool, Option("--anhaengen", help="Add this run to those in ZIEL.")] = False
    ueberschreiben: Ueberschreiben = False


@dataclass
class Serveroptionen:
    """For the commands that ask a model themselves."""

    url: Annotated[
        str | None,
        Option(
            "--url",
            metavar="URL",
            help="The base URL, as the SDK takes it. Default: OPENAI_BASE_URL, "
            "or the interface's own variable.",
        ),
    ] = None
    fall: Annotated[list[str] | None, Option(metavar="ID", help="Only this case. Repeatable.")] = (
        None
    )
    stufe: Stufen = None
    parallel: Annotated[
        int, Option(min=1, max=MAX_PARALLEL, metavar="N", help="Requests at a time.")
    ] = 1
    kopfzeile: Annotated[
        list[str] | None,
        Option(metavar="'NAME: VALUE'", help="An extra header; never stored. Repeatable."),
    ] = None
    schluessel_variable: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The variable with the key. Default: OPENAI_API_KEY, or the interface's own.",
        ),
    ] = None
    versuche: Annotated[int, Option(min=1, metavar="N", help="Attempts per request.")] = 4
    timeout: Annotated[float, Option(min=0.001, metavar="S", help="Seconds for one attempt.")] = 600
    fortsetzen: Annotated[
        bool, Option("--fortsetzen", help="Record only what ZIEL lacks or has as a request error.")
    ] = False


@dataclass
class Sendeoptionen(Serveroptionen):
    """The same, and what goes into the requests."""

    auftakt: Annotated[
        str | None, Option(metavar="DATEI", help="The system prompt, or a run that has it.")
    ] = None
    max_tokens: Annotated[int | None, Option(min=1, metavar="N", help="The token limit.")] = None
    extra: Annotated[
        list[str] | None,
        Option(metavar="FIELD=JSON", help="An extra field of the request. Repeatable."),
    ] = None
    aufwaermen: Annotated[
        int, Option(min=0, metavar="N", help="Unrecorded requests to send first.")
    ] = 0


@dataclass
class Frageoptionen:
    """What `lauf` asks, and whom."""

    faelle: Annotated[
        str | None, Argument(metavar="FAELLE", help="The cases, as .jsonl, .yaml or .csv.")
    ] = None
    wie: Annotated[
        str | None,
        Option(
            metavar="LAUF",
            help="Take questions, settings and tool results from this run. Options override it.",
        ),
    ] = None
    modell: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="The model, as the server knows it. Repeat it for a run of each."
        ),
    ] = None
    schnittstelle: Annotated[
        Sendeart | None, Option(help="What the server speaks. Default: chat.")
    ] = None
    werkzeuge: Annotated[
        str | None,
        Option(metavar="DATEI", help="The tools, or a run that has them. Default: those of --mcp."),
    ] = None
    runden: Annotated[
        int | None, Option(min=1, metavar="N", help="How often to ask each case. Default: 1.")
    ] = None
    max_completion_tokens: Annotated[
        int | None, Option(min=1, metavar="N", help="The token limit under its newer name.")
    ] = None
    temperatur: Annotated[float | None, Option(metavar="T", help="Default: the server's.")] = None
    seed: Annotated[int | None, Option(metavar="N", help="The same for every round.")] = None
    strom: Annotated[bool, Option("--strom", help="Stream, and time the first token.")] = False
    mcp: Annotated[
        str | None, Option(metavar="SERVER", help="Execute the model's calls here, wrong ones too.")
    ] = None
    mcp_env: McpUmgebung = None
    mcp_kopfzeile: McpKopfzeilen = None
    werkzeuge_im_prompt: Annotated[
        bool, Option("--werkzeuge-im-prompt", help="For servers without native tools.")
    ] = False


def tags_je_modell(
    modelle: Sequence[str] | None, aus: Zieloptionen, senden: Sendeoptionen, aufruf: Context
) -> dict[str | None, str | None]:
    """Several models differ in nothing else, so no option may seem to be for one of them."""
    if not modelle or len(modelle) == 1:
        return {modelle[0] if modelle else None: aus.tag}
    if len(set(modelle)) < len(modelle):
        raise Eingabefehler("--modell names a model twice; for the same again, use --anhaengen")
    if "model" in extrafelder(senden.extra):
        raise Eingabefehler("--extra model would make all runs ask the same model")
    getippt = Counter(wort.partition("=")[0] for wort in sys.argv)
    for option in (option for option in aufruf.command.params if not option.multiple):
        if sum(getippt[name] for name in option.opts if name.startswith("-")) > 1:
            raise Eingabefehler(
                f"{option.opts[-1]} is given twice, but holds for all models; "
                "record each by itself, with --anhaengen and a --tag"
            )
    return {modell: f"{aus.tag}-{modell}" if aus.tag else modell for modell in modelle}


def paare(option: str, angaben: Sequence[str] | None) -> dict[str, str]:
    zerlegt = [angabe.partition("=") for angabe in angaben or ()]
    if not all(name and gleich for name, gleich, _ in zerlegt):
        raise Eingabefehler(f"{option} takes name=value")
    return {name: wert for name, _, wert in zerlegt}


def extrafelder(angaben: Sequence[str] | None) -> dict[str, Any]:
    """A value is JSON, or else plain text."""
    from analyse.jsonwerte import lade_strikt

    felder: dict[str, Any] = {}
    for name, wert in paare("--extra", angaben).items():
        if name in ("messages", "input", "tools"):
            raise Eingabefehler(f"--extra cannot replace {name}")
        try:
            felder[name] = lade_strikt(wert)
        except ValueError:
            if wert.lstrip().startswith(("{", "[")):
                raise Eingabefehler(f"--extra: the value of {name} is not valid JSON") from None
            felder[name] = wert
    return felder
