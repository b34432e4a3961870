"""The steps that the reading commands share: read the runs, print the result."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from analyse.auswertung.bericht import Bericht
from analyse.auswertung.faelle import ERKLAERT_FUER_PROGRAMME, Umfang
from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung
from analyse.befehle.konsole import fortschrittsbalken, gib_aus, melde, warne
from analyse.begriffe import Befund
from analyse.darstellung.bloecke import Block
from analyse.darstellung.markdown import als_markdown
from analyse.darstellung.text import Textsatz
from analyse.darstellung.zeichen import als_ascii, einzeilig, json_ohne_steuerzeichen
from analyse.jsonwerte import schreibe
from analyse.protokoll.quelle import zerlege
from analyse.protokoll.ziel import pruefe_ziel, schreibe_datei
from analyse.tabelle.durchgang import PARALLEL_AB, Betrieb

GEZEIGT = 10
_ENDUNGEN = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json"}


def _alle_kerne() -> int:
    erlaubt = getattr(os, "sched_getaffinity", None)
    return len(erlaubt(0)) if erlaubt else os.cpu_count() or 1


@contextmanager
def betrieb(kerne: int | None) -> Iterator[Betrieb]:
    """With a progress bar for files large enough to wait for."""
    if not sys.stderr.isatty():
        yield Betrieb(kerne or _alle_kerne())
        return
    with fortschrittsbalken() as balken:
        aufgabe = balken.add_task("", visible=False)

        def zeige(name: str, fertig: int, gesamt: int) -> None:
            titel, gross = einzeilig(Path(name).name), gesamt >= PARALLEL_AB
            balken.update(aufgabe, description=titel, completed=fertig, total=gesamt, visible=gross)

        yield Betrieb(kerne or _alle_kerne(), zeige)


def format_fuer(verlangt: str | None, ziel: Path | None) -> str:
    return verlangt or (_ENDUNGEN.get(ziel.suffix.lower()) if ziel else None) or "text"


def pruefe_ausgabe(ziel: Path | None, ueberschreiben: bool, *eingaben: str | None) -> None:
    """Before the work, not after it."""
    if ziel:
        pruefe_ziel(ziel, ueberschreiben, [zerlege(angabe)[0] for angabe in eingaben if angabe])


def genannt(format: str, alle: bool) -> int | None:
    return None if alle else ERKLAERT_FUER_PROGRAMME if format == "json" else GEZEIGT


def umfang(format: str, alle: bool, ohne_inhalte: bool, befunde: Sequence[Befund] | None) -> Umfang:
    return Umfang(genannt(format, alle), not ohne_inhalte, format == "html", befunde or ())


def _als_text(bloecke: Iterable[Block], in_datei: bool) -> Iterable[str]:
    am_terminal = sys.stdout.isatty() and not in_datei
    farbe = am_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    breite = shutil.get_terminal_size().columns if am_terminal else 80
    zeilen = Textsatz(min(max(breite, 40), 120), farbe).zeilen(bloecke)
    kann_unicode = in_datei or "utf" in (sys.stdout.encoding or "").lower()
    return zeilen if kann_unicode else map(als_ascii, zeilen)


def _stdout_in_utf8() -> None:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def gesetzt(
    format: str,
    ergebnis: object,
    bloecke: Iterable[Block],
    warnungen: Sequence[str],
    in_datei: bool = False,
) -> Iterable[str]:
    if format != "text":
        _stdout_in_utf8()
    if format == "json":
        return [json_ohne_steuerzeichen(schreibe(ergebnis).decode()), "\n"]
    return (
        als_markdown(bloecke, warnungen) if format == "markdown" else _als_text(bloecke, in_datei)
    )


def gesetzter_bericht(
    format: str,
    ergebnis: Bericht | Gegenueberstellung,
    bloecke: Iterable[Block],
    alle: bool,
    ziel: Path | None,
) -> Iterable[str]:
    if format != "html":
        return gesetzt(format, ergebnis, bloecke, ergebnis.warnungen, in_datei=ziel is not None)
    from analyse.darstellung.html import als_html

    _stdout_in_utf8()
    namen = [lauf.name for lauf in ergebnis.laeufe]
    return [als_html(bloecke, ergebnis.warnungen, namen, ergebnis.falltabelle, alle)]


def liefere(
    stuecke: Iterable[str],
    warnungen: Iterable[str],
    ziel: Path | None = None,
    ueberschreiben: bool = False,
) -> None:
    warne(warnungen)
    if ziel is None:
        gib_aus(stuecke)
        return
    schreibe_datei(
        ziel, (stueck.encode(errors="backslashreplace") for stueck in stuecke), ueberschreiben
    )
    melde(f"Wrote {ziel}.")
