"""What a line keeps of its answer, and of its writer's verdict on that.

The evidence is the rawest that the line has: the body as it came over the wire, else the answer as
some program parsed it, else that together with the program's own reading of it.
"""

import unicodedata
from typing import Any

from msgspec import UNSET, Struct
from msgspec.structs import replace

from analyse.begriffe import Antwort, Befund, Bruch, Ende, Lesung, Verbrauch
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import ist_gleich
from analyse.protokoll import felder
from analyse.protokoll.aufrufe import gespeicherte_aufrufe, lies_aufrufe
from analyse.protokoll.format import Zeilenfelder

GESPEICHERT = "gespeichert"
# The course's logger keeps this many characters of the text.
_KURSLAENGE = 400


class Antwortkoerper(Struct, frozen=True, gc=False):
    inhalt: str | list[Any] | dict[str, Any]
    status: int | None
    inhaltstyp: str | None
    kosten: float | None = None  # as a log states them beside the body


class GespeicherteLesung(Struct, frozen=True, gc=False):
    """Another program's reading of an answer of which too little is left to derive it again."""

    antwort: Antwort
    lesung: Lesung
    gekuerzt: bool


# The stop reason of a parsed answer is not yet interpreted.
Antwortbeleg = Antwortkoerper | Antwort | GespeicherteLesung


class FrueheresUrteil(Struct, frozen=True, gc=False):
    """What the line's writer made of it. The course stores only whether it succeeded."""

    befund: Befund | None
    gelungen: bool | None
    ist: Any
    form_ok: bool | None
    dialekt: str | None

    @property
    def von_parser(self) -> bool:
        """Format 1 stores a user's parser in place of a dialect, as `datei.py:funktion`."""
        return ":" in (self.dialekt or "")

    def stimmt_ueberein(self, lesung: Lesung) -> bool:
        aufrufe = [{"name": a.name, "arguments": a.arguments} for a in lesung.aufrufe]
        return self.form_ok == (lesung.bruch is None) and ist_gleich(self.ist, aufrufe)

    def lesung(self) -> Lesung:
        lesung = lies_aufrufe(gespeicherte_aufrufe(self.ist), self.dialekt)
        unlesbar = lesung.bruch or self.form_ok is False
        bruch = Bruch("the stored reading found a call unreadable") if unlesbar else None
        return Lesung(lesung.aufrufe, bruch, self.dialekt, von_parser=self.von_parser)


def _fremde_lesung(f: Zeilenfelder) -> Lesung | None:
    ist, form_ok, ursprung = f.ist, f.form_ok, f.urspruenglich or {}
    if "ist" in ursprung or "form_ok" in ursprung:
        ist = felder.struktur("ist", ursprung.get("ist"))
        form_ok = felder.wahrheit("form_ok", ursprung.get("form_ok"))
    elif (f.befund is not None and f.dialekt is not UNSET) or (ist is None and form_ok is None):
        return None
    return FrueheresUrteil(None, None, ist, form_ok, GESPEICHERT).lesung()


def _geparste_antwort(f: Zeilenfelder, fremd: Lesung | None) -> Antwort:
    aufrufe, stopp = gespeicherte_aufrufe(f.aufrufe), f.finish_reason
    verbrauch = Verbrauch(
        f.tokens_ein,
        f.tokens_aus,
        f.tokens_cache,
        f.tokens_cache_schreiben,
        f.tokens_denken,
        f.kosten,
    )
    if f.status and not 200 <= f.status < 300:
        return Antwort(fehler=f.fehler or f"HTTP {f.status}")
    # Where the course has a stop reason, text or call, `fehler` was its parser's.
    kam_etwas = f.roh_inhalt or aufrufe or (fremd and fremd.aufrufe)
    if f.fehler and not stopp and not (kam_etwas and f.format is None):
        return Antwort(f.roh_inhalt, verbrauch=verbrauch, modell=f.modell, fehler=f.fehler)
    nur_aufrufe = f.aufrufe is not None or fremd is not None or f.ohne_inhalt
    if f.roh_inhalt is None and not (nur_aufrufe or stopp or f.denken):
        raise Zeilenfehler("no trace of an answer: no `antwort`, `roh_inhalt`, `ist` or `fehler`")
    text = f.roh_inhalt if nur_aufrufe else f.roh_inhalt or ""
    antwort = Antwort(text, f.denken or "", aufrufe, stopp, Ende.NORMAL, verbrauch, f.modell)
    if f.anbieteraufrufe:
        return replace(antwort, anbieteraufrufe=gespeicherte_aufrufe(f.anbieteraufrufe))
    return antwort


def antwortbeleg(f: Zeilenfelder) -> Antwortbeleg:
    if f.antwort is not None:
        return Antwortkoerper(f.antwort, f.status, f.inhaltstyp, f.kosten)
    fremd = _fremde_lesung(f) if f.aufrufe is None and not f.ohne_inhalt else None
    antwort, text = _geparste_antwort(f, fremd), f.roh_inhalt or ""
    if fremd is None:
        return antwort
    # A later copy may have split the accents off their letters.
    gekuerzt = _KURSLAENGE in (len(text), len(unicodedata.normalize("NFC", text)))
    return GespeicherteLesung(antwort, fremd, gekuerzt and f.format is None)
