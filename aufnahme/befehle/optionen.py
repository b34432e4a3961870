"""The options that the recording commands share, and reading their values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from analyse.befehle.optionen import Stufen, Ueberschreiben, Ziel
from analyse.fehler import Eingabefehler

Url = Annotated[
    str, Option("--url", metavar="URL", help="The base URL, as the OpenAI SDK takes it.")
]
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
Port = Annotated[int, Option("--port", min=0, max=65535, metavar="N", help="0 picks a free one.")]
Host = Annotated[
    str,
    Option("--host", metavar="HOST", help="The address to listen on. There is no authentication."),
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
class Sendeoptionen:
    """For the commands that ask a model themselves."""

    url: Url
    auftakt: Annotated[
        str | None, Option(metavar="DATEI", help="The system prompt, or a run that has it.")
    ] = None
    max_tokens: Annotated[int | None, Option(min=1, metavar="N", help="The token limit.")] = None
    fall: Annotated[list[str] | None, Option(metavar="ID", help="Only this case. Repeatable.")] = (
        None
    )
    stufe: Stufen = None
    parallel: Annotated[int, Option(min=1, max=1024, metavar="N", help="Requests at a time.")] = 1
    extra: Annotated[
        list[str] | None,
        Option(metavar="FIELD=JSON", help="An extra field of the request. Repeatable."),
    ] = None
    kopfzeile: Annotated[
        list[str] | None,
        Option(metavar="'NAME: VALUE'", help="An extra header; never stored. Repeatable."),
    ] = None
    schluessel_variable: Annotated[
        str | None,
        Option(metavar="NAME", help="The variable with the key. Default: OPENAI_API_KEY."),
    ] = None
    aufwaermen: Annotated[
        int, Option(min=0, metavar="N", help="Unrecorded requests to send first.")
    ] = 0
    versuche: Annotated[int, Option(min=1, metavar="N", help="Attempts per request.")] = 4
    timeout: Annotated[float, Option(min=0.001, metavar="S", help="Seconds for one attempt.")] = 600
    fortsetzen: Annotated[
        bool, Option("--fortsetzen", help="Record only what ZIEL lacks or has as a request error.")
    ] = False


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
        if name in ("messages", "tools"):
            raise Eingabefehler(f"--extra cannot replace {name}")
        try:
            felder[name] = lade_strikt(wert)
        except ValueError:
            if wert.lstrip().startswith(("{", "[")):
                raise Eingabefehler(f"--extra: the value of {name} is not valid JSON") from None
            felder[name] = wert
    return felder
