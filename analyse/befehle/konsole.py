"""What both programs share at the terminal: messages, exit codes and progress bars."""

import os
import signal
import sys
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from analyse.darstellung.zeichen import als_eine_zeile as als_eine_zeile
from analyse.darstellung.zeichen import entschaerfe
from analyse.fehler import Eingabefehler, Eingabewarnung

if TYPE_CHECKING:
    from rich.progress import Progress

UNVOLLSTAENDIG, UNBRAUCHBAR, UNTERBROCHEN = 1, 2, 130


def melde(text: str) -> None:
    print(entschaerfe(text), file=sys.stderr, flush=True)


def melde_warnungen(warnungen: Iterable[str]) -> None:
    for warnung in dict.fromkeys(warnungen):
        melde(f"warning: {als_eine_zeile(warnung)}")


def _verstumme() -> None:
    """Python flushes stdout once more at exit, which would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def gib_aus(stuecke: Iterable[str]) -> None:
    """Writes to stdout. A reader that leaves early, as `head` does, changes no exit code."""
    try:
        sys.stdout.writelines(stuecke)
        sys.stdout.flush()
    except BrokenPipeError:
        _verstumme()
    except OSError as fehler:
        _verstumme()
        raise Eingabefehler(f"the output cannot be written ({fehler.strerror})") from None


def fortschrittsbalken() -> "Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


def _zeige_version(verlangt: bool) -> None:
    if verlangt:
        from importlib.metadata import version

        print(version("aufnahme-analyse"))
        raise typer.Exit


def programm(hilfe: str) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    version = typer.Option(
        "--version", callback=_zeige_version, is_eager=True, help="Show the version."
    )

    @app.callback(help=hilfe)
    def _wurzel(_version: Annotated[bool, version] = False) -> None:
        pass

    return app


def starte(app: typer.Typer, name: str) -> NoReturn:
    # As Ctrl-C does, so that temporary files go and protocols are closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(action="always", category=Eingabewarnung):
            warnings.showwarning = lambda warnung, *_: melde_warnungen([str(warnung)])
            app(prog_name=name)
    except (Eingabefehler, OSError) as fehler:
        melde(f"error: {fehler}")
        sys.exit(UNBRAUCHBAR)
    except KeyboardInterrupt:
        sys.exit(UNTERBROCHEN)
    sys.exit(0)
