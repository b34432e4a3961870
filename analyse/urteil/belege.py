"""The evidence on a line: which answer it holds, and which reading of it counts."""

import unicodedata
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from analyse.begriffe import Antwort, Bruch, Ende, Lesung
from analyse.dialekte.eigener import ist_parsername
from analyse.dialekte.leser import lies_text
from analyse.fehler import Zeilenfehler
from analyse.protokoll import felder
from analyse.protokoll.aufrufe import gespeicherte_aufrufe, lies_aufrufe
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.antwort import ende_von, gescheitert, lies_antwort
from analyse.urteil.befund import GESPEICHERT, NATIV
from analyse.urteil.regeln import Regeln

# The course's logger keeps this many characters of the text.
KURSLAENGE = 400


def _ist_gekuerzt(text: str) -> bool:
    """Also where a later copy has split the accents off their letters."""
    return KURSLAENGE in (len(text), len(unicodedata.normalize("NFC", text)))


def gespeicherte_lesung(ist: Any, form_ok: bool | None, dialekt: str | None) -> Lesung:
    lesung = lies_aufrufe(gespeicherte_aufrufe(ist), dialekt)
    if lesung.bruch or form_ok is False:
        return replace(lesung, bruch=Bruch("the stored reading found a call unreadable"))
    return lesung


def fremde_lesung(zeile: Zeile) -> Lesung | None:
    """Another program's reading of a line that keeps too little to derive it again."""
    if zeile.antwort is not None or zeile.aufrufe is not None:
        return None
    ursprung = zeile.urspruenglich or {}
    if "ist" in ursprung or "form_ok" in ursprung:
        ist = felder.struktur("ist", ursprung.get("ist"))
        form_ok = felder.wahrheit("form_ok", ursprung.get("form_ok"))
        return gespeicherte_lesung(ist, form_ok, GESPEICHERT)
    von_uns = zeile.befund is not None and zeile.dialekt is not UNSET
    if von_uns or (zeile.ist is None and zeile.form_ok is None):
        return None
    return gespeicherte_lesung(zeile.ist, zeile.form_ok, GESPEICHERT)


def _aus_koerper(zeile: Zeile, koerper: Any) -> Antwort:
    try:
        antwort = lies_antwort(koerper, zeile.status)
    except Zeilenfehler:
        if not zeile.fehler:
            raise
        return gescheitert(zeile.fehler)
    if zeile.fehler and antwort.ende is Ende.ABBRUCH:
        return replace(antwort, fehler=zeile.fehler)
    return antwort


def antwort_von(zeile: Zeile, fremd: Lesung | None) -> Antwort:
    if zeile.antwort is not None:
        return _aus_koerper(zeile, zeile.antwort)
    aufrufe = gespeicherte_aufrufe(zeile.aufrufe)
    stopp = zeile.finish_reason
    # Where the course has a stop reason, text or call, `fehler` was its parser's.
    kam_etwas = zeile.roh_inhalt or aufrufe or (fremd and fremd.aufrufe)
    if zeile.status and not 200 <= zeile.status < 300:
        return gescheitert(zeile.fehler or f"HTTP {zeile.status}")
    if zeile.fehler and not stopp and not (kam_etwas and zeile.format is None):
        return gescheitert(zeile.fehler, Antwort(zeile.roh_inhalt))
    nur_aufrufe = zeile.aufrufe is not None or fremd is not None
    if zeile.roh_inhalt is None and not (nur_aufrufe or stopp or zeile.denken):
        raise Zeilenfehler("no trace of an answer: no `antwort`, `roh_inhalt`, `ist` or `fehler`")
    text = zeile.roh_inhalt if nur_aufrufe else zeile.roh_inhalt or ""
    ende, denken = ende_von(stopp), zeile.denken or ""
    return Antwort(
        text, denken, aufrufe, stopp, ende, zeile.tokens_ein, zeile.tokens_aus, zeile.modell
    )


def _aus_text(zeile: Zeile, text: str, werkzeuge: Werkzeuge | None, regeln: Regeln) -> Lesung:
    eigene = None
    if regeln.parser and text.strip():
        eigene = regeln.parser.lies(text, werkzeuge)
    elif not regeln.neu_lesen and ist_parsername(zeile.dialekt):
        eigene = gespeicherte_lesung(zeile.ist, zeile.form_ok, str(zeile.dialekt))
    if eigene and eigene.versucht:
        return eigene
    lesung = lies_text(text, werkzeuge, regeln.dialekt) if text else Lesung()
    if eigene:
        return replace(eigene, worte=lesung.worte or lesung.versucht, denken=lesung.denken)
    if lesung.grenze:
        raise Zeilenfehler(lesung.grenze)
    return lesung


def lesung_von(
    zeile: Zeile,
    antwort: Antwort,
    fremd: Lesung | None,
    werkzeuge: Werkzeuge | None,
    regeln: Regeln,
) -> Lesung:
    if antwort.ende is Ende.VERWORFEN:
        return Lesung(bruch=Bruch("the server rejected the model's call"), dialekt=NATIV)
    if antwort.aufrufe:
        return lies_aufrufe(antwort.aufrufe, NATIV)
    if antwort.ende is Ende.ABBRUCH:
        return Lesung()
    text = antwort.text or ""
    if fremd and zeile.format is None and _ist_gekuerzt(text):
        # The words may lie beyond the clip, unless the limit fell first.
        sichtbar = lies_text(text, werkzeuge)
        worte = sichtbar.worte or antwort.ende is not Ende.LIMIT
        return replace(fremd, worte=worte, denken="" if worte else sichtbar.denken)
    if fremd and fremd.aufrufe and (antwort.stopp or "").lower() == "tool_calls":
        # These calls were native, and native calls count before any text.
        return fremd
    lesung = _aus_text(zeile, text, werkzeuge, regeln)
    if fremd and fremd.versucht and not lesung.versucht:
        return replace(fremd, worte=lesung.worte)
    return lesung
