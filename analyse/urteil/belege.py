"""From a line's evidence to its answer, and to the reading of it that counts.

Native calls count before any text. A user's parser reads before the built-in one. Another program's
reading stands only where the text that is left cannot tell better.
"""

from msgspec.structs import replace

from analyse.begriffe import Antwort, Bruch, Ende, Lesung, Rohaufruf
from analyse.dialekte.leser import lies_text, worte_in
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import als_text
from analyse.protokoll.antwortbeleg import Antwortkoerper, GespeicherteLesung
from analyse.protokoll.aufrufe import KAPUTT, lies_aufrufe
from analyse.protokoll.jsonanfang import argumentanfang
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.adressen import modell_in
from analyse.schnittstellen.lesen.antwort import (
    ankuendigung,
    ende_von,
    fehlschlag,
    lies_antwort,
)
from analyse.schnittstellen.verbrauch import ohne_ungezaehltes
from analyse.urteil.befund import NATIV
from analyse.urteil.urteilsoptionen import Urteilsoptionen


def _aus_koerper(koerper: Antwortkoerper, fehler: str | None) -> Antwort:
    try:
        antwort = lies_antwort(koerper.inhalt, koerper.status, koerper.inhaltstyp)
    except Zeilenfehler:
        if not fehler:
            raise
        return fehlschlag(fehler)
    # A log's own figure is an estimate, while a body's was charged.
    if koerper.kosten is not None and antwort.verbrauch.kosten is None:
        antwort = replace(antwort, verbrauch=replace(antwort.verbrauch, kosten=koerper.kosten))
    return replace(antwort, fehler=fehler) if fehler and antwort.ende is Ende.ABBRUCH else antwort


def antwort_von(zeile: Zeile) -> Antwort:
    if isinstance(beleg := zeile.beleg, Antwortkoerper):
        antwort = _aus_koerper(beleg, zeile.fehler)
        # Bedrock names the model only in the path.
        if antwort.modell is None and (modell := modell_in(zeile.anfrage.pfad or "")):
            antwort = replace(antwort, modell=modell)
    else:
        antwort = beleg.antwort if isinstance(beleg, GespeicherteLesung) else beleg
        if antwort.fehler:
            antwort = fehlschlag(antwort.fehler, antwort)
        else:
            antwort = replace(antwort, ende=ende_von(antwort.stopp))
    verbrauch = ohne_ungezaehltes(antwort.verbrauch)
    return antwort if verbrauch is antwort.verbrauch else replace(antwort, verbrauch=verbrauch)


def verlorener_aufruf(zeile: Zeile, antwort: Antwort, lesung: Lesung) -> str | None:
    """A warning. The server may have lost the call or misnamed the end, so it is no verdict."""
    if lesung.versucht or not (stopp := ankuendigung(antwort)):
        return None
    # Only where the line would show a call if there had been one.
    if zeile.ohne_inhalt or not (antwort.text or isinstance(zeile.beleg, Antwortkoerper)):
        return None
    if isinstance(zeile.beleg, GespeicherteLesung) and zeile.beleg.gekuerzt:
        return None
    return (
        f"the stop reason {als_text(stopp)} announces a call, but the answer has none, "
        "natively or in a known dialect; the server may have lost it"
    )


def textlesung(
    text: str, werkzeuge: Werkzeuge | None, optionen: Urteilsoptionen, eigene: Lesung | None = None
) -> Lesung:
    """`eigene` is what a user's parser made of it at an earlier time."""
    if optionen.parser and text.strip():
        eigene = optionen.parser.lies(text, werkzeuge)
    if eigene and eigene.versucht:
        return eigene
    lesung = lies_text(text, werkzeuge, optionen.dialekt) if text else Lesung()
    if eigene:
        return replace(eigene, worte=lesung.worte or lesung.versucht, denken=lesung.denken)
    return lesung


def _aus_text(
    zeile: Zeile, text: str, werkzeuge: Werkzeuge | None, optionen: Urteilsoptionen
) -> Lesung:
    gespeichert = not optionen.neu_lesen and zeile.frueher.von_parser
    lesung = textlesung(text, werkzeuge, optionen, zeile.frueher.lesung() if gespeichert else None)
    if lesung.grenze:
        raise Zeilenfehler(lesung.grenze)
    return lesung


def _native(aufrufe: tuple[Rohaufruf, ...]) -> Lesung:
    lesung = lies_aufrufe(aufrufe, NATIV)
    if not lesung.bruch:
        return lesung
    name, argumente = aufrufe[-1].name, aufrufe[-1].arguments
    if lesung.bruch.nativer_aufruf != len(aufrufe) - 1:
        return replace(lesung, fragment=KAPUTT)
    if not (name and isinstance(name, str) and isinstance(argumente, str)):
        return lesung
    return replace(lesung, fragment=argumentanfang(name, argumente))


def lesung_von(
    zeile: Zeile, antwort: Antwort, werkzeuge: Werkzeuge | None, optionen: Urteilsoptionen
) -> Lesung:
    if antwort.ende is Ende.VERWORFEN:
        return Lesung(bruch=Bruch("the server rejected the model's call"), dialekt=NATIV)
    if antwort.aufrufe:
        return _native(antwort.aufrufe)
    if antwort.ende is Ende.ABBRUCH:
        return Lesung()
    if zeile.abgewiesen and not (optionen.parser or optionen.dialekt):
        return Lesung(bruch=Bruch(zeile.abgewiesen), worte=bool(antwort.text))
    text = antwort.text or ""
    if not isinstance(zeile.beleg, GespeicherteLesung):
        return _aus_text(zeile, text, werkzeuge, optionen)
    fremd = zeile.beleg.lesung
    if zeile.beleg.gekuerzt:
        # The words may lie beyond the clip, unless the limit fell first.
        sichtbar = lies_text(text, werkzeuge)
        worte = sichtbar.worte or antwort.ende is not Ende.LIMIT
        return replace(fremd, worte=worte, denken="" if worte else sichtbar.denken)
    if fremd.aufrufe and (antwort.stopp or "").lower() == "tool_calls":
        return fremd
    lesung = _aus_text(zeile, text, werkzeuge, optionen)
    return replace(fremd, worte=lesung.worte) if fremd.versucht and not lesung.versucht else lesung


def worte_von(
    antwort: Antwort, lesung: Lesung, werkzeuge: Werkzeuge | None, optionen: Urteilsoptionen
) -> str:
    """What the model said, without reasoning and calls. A user's parser leaves no words."""
    if not antwort.text or (lesung.von_parser and lesung.versucht):
        return ""
    return worte_in(antwort.text, werkzeuge, optionen.dialekt)
