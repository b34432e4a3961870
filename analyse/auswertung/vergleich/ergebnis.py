"""What a comparison yields. The field names are those of the JSON output."""

from enum import StrEnum, auto
from typing import Any

from msgspec import UNSET, Struct

from analyse.auswertung.aufwand import Aufwand
from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.fallzeilen import Fallzeile, Stand
from analyse.auswertung.latenz import Histogramm
from analyse.auswertung.maengel import Haeufung
from analyse.auswertung.neubewertung import Uebergang
from analyse.auswertung.schranke.ergebnis import Schranke, Zaehlweise
from analyse.auswertung.vergleich.groessen import Aufwandspaar, Wertpaar
from analyse.auswertung.verhalten.ergebnis import Verhaltenstest, WieZuvor
from analyse.erwartung.wertdiff import Unterschied
from analyse.laeufe.fallname import Fallname
from analyse.meldung import Meldung, Warnung

LISTEN = (
    "verschlechtert",
    "verbessert",
    "anders_gescheitert",
    "andere_aufrufe",
    "andere_worte",
    "neue_aufrufe",
    "rueckfaelle",
)


class Vergleichsart(StrEnum):
    AUFNAHMEN = auto()
    NEUBEWERTUNG = auto()  # copies of one recording
    AUSWAHL = auto()  # one run repeats only failures


class Aenderung(Struct, frozen=True):
    """One difference between the runs' requests or settings. `faelle` counts where it was seen."""

    bereich: str
    name: str
    alt: Any = UNSET
    neu: Any = UNSET
    wortdiff: str | None = None
    faelle: int | None = None
    varianten: int = 1
    fall: str | None = None  # the example, where a question or a `soll` changed


class Aufrufpaar(Struct, frozen=True):
    """A counted call in two rounds, with its step in each. `gleich`: its arguments are too."""

    name: str
    zug_alt: int | None
    zug_neu: int | None
    gleich: bool


class Rundendiff(Struct, frozen=True):
    """One round of a case in either run: the step of each where they part, and their calls."""

    runde_alt: int
    runde_neu: int
    zug_alt: int
    zug_neu: int
    aufrufe: list[Aufrufpaar]
    aufwand_alt: Aufwand
    aufwand_neu: Aufwand


class Fallwechsel(Struct, frozen=True, gc=False):
    """`unterschiede` leads from the old calls to the new, and `noch_falsch` from `soll` to the new.

    Either is None if it was not computed.
    """

    fall: str
    stufe: str
    alt: Stand
    neu: Stand
    ursache: str | None = None
    unterschiede: list[Unterschied] | None = None
    belegt: bool = False  # it moved beyond noise
    gespraech: Rundendiff | None = None
    noch_falsch: list[Unterschied] | None = None


class Wortwechsel(Struct, frozen=True, gc=False):
    """A case whose last answer has other words. The texts are None if they were not read."""

    fall: str
    alt: str | None = None
    neu: str | None = None
    wortdiff: str | None = None


class Paarquote(Struct, frozen=True):
    """Mean scores over paired cases."""

    faelle: int
    alt: float
    neu: float
    aenderung: float
    verbessert: int
    verschlechtert: int


class Nachgeholt(Struct, frozen=True):
    """Of the answers with this verdict that were sent again, how many now succeed."""

    befund: str
    gesendet: int
    gelungen: int
    ohne_soll: int  # whole now, with nothing to judge them against


class Paartest(Struct, frozen=True, kw_only=True):
    """How the paired cases moved, and whether noise explains it."""

    gepaart: Paarquote | None
    getestet: Paarquote | None = None  # without the cases that were made from one of the runs
    intervall: tuple[float, float] | None = None
    p_wert: float | None = None
    p_exakt: bool = False
    signifikant: bool = False
    zu_wenige: bool = False
    belegt_besser: list[str] = []
    belegt_schlechter: list[str] = []
    zu_wenige_runden: int = 0  # worse cases whose rounds could show no drop beyond noise
    noetige_faelle: int | None = None  # for a change of this size to be significant


class Schrankentest(Struct, frozen=True):
    zaehlweise: Zaehlweise
    test: Paartest
    beleg: Paartest  # on observed rounds alone, where `test` also goes by a `herkunft`
    schlechtere: list[str]
    ohne_zuvor: list[str]  # those of them that were not made from one of the runs
    zu_wenige_runden: list[str]  # those of them that cannot be tested singly


class Luecken(Struct, frozen=True):
    """The cases in which the new run has less than the old, by what they lack."""

    runden: list[str]
    zuege: list[str]
    soll: list[str]
    antworten: list[str]


class Sollgewinn(Struct, frozen=True):
    """The better cases whose `soll` was changed, and their part of the change."""

    faelle: int
    aenderung: float


class Vergleich(Paartest, frozen=True, kw_only=True):
    """`geliefert` is the test again with the rounds failed that the application did not get."""

    alt: str
    neu: str
    art: Vergleichsart
    verhalten: Verhaltenstest | None  # None where no noise is involved, or no sample
    wie_zuvor: WieZuvor | None
    geliefert: Paartest | None
    durch_server: list[str]  # cases that lost more as delivered than as judged
    luecken: Luecken
    abbrueche_im_rauschen: bool  # the old run breaks off about as often, in other cases
    ursachen: dict[str, float]
    stufen: dict[str, Paarquote]
    latenzfaktor: float | None
    tokenfaktor: float | None
    kostenfaktor: float | None
    groessen: dict[str, Wertpaar]
    aufwand: Aufwandspaar | None
    nachgeholt: list[Nachgeholt]
    aenderungen: list[Aenderung]
    uebergaenge: list[Uebergang]
    maengel: list[Haeufung]
    verbessert: list[Fallwechsel]
    verschlechtert: list[Fallwechsel]
    anders_gescheitert: list[Fallwechsel]
    andere_aufrufe: list[Fallwechsel]
    andere_worte: list[Wortwechsel]
    # Only for --schranke aufrufe. --befund narrows the first, as it does all those above.
    neue_aufrufe: list[Fallwechsel]
    mit_neuen_aufrufen: list[str]
    nach_aufrufen: int  # the cases that it could check
    nicht_nach_aufrufen: list[str]  # the shared ones that it could not
    nur_alt: list[str]
    nur_neu: list[str]
    ausgefallen: list[str]
    ohne_ergebnis: list[str]  # cases with an unfinished round in the new run
    ungewertet: list[str]
    andere_frage: list[str]
    andere_frage_schlechter: list[str]
    anderes_soll: list[str]
    warnungen: list[Meldung]
    eingriffe: list[str]  # the changes that can stand behind the cause `modell`
    durch_soll: Sollgewinn | None
    weiter_gescheitert: int  # the paired cases that succeed in neither run
    latenzfaelle: int  # the cases that `latenzfaktor` rests on
    latenzmittel: float | None  # the geometric mean of their ratios
    verbotene: dict[str, list[str]]  # by case, the forbidden tools that only the new run tried
    ohne_zeile: list[str]  # cases of --faelle that meet no line of the new run
    unpruefbar: list[str]  # cases of the new run that expect a value which was redacted
    # Only for a --schranke. Cases that are worse than they once were, though not than the old run.
    rueckfaelle: list[Fallwechsel]
    # For the gate and the headline, and not in the JSON.
    schrankentests: list[Schrankentest]
    unverglichen: list[str]  # parts of the requests that the runs do not both record
    verluste: list[Meldung] = []
    ursachenbefehl: str | None = None

    def sonst(self, faelle: list[str]) -> list[str]:
        """Those that are not accounted for by an unfinished round."""
        erklaerte = set(self.ohne_ergebnis)
        return [fall for fall in faelle if fall not in erklaerte]


class Reihenglied(Struct, frozen=True):
    """`aenderung` and `p_wert` are against the run before; `p_bester` is corrected."""

    name: str
    quote: float
    aenderung: float | None
    p_wert: float | None
    p_bester: float | None
    gleichauf: bool  # it cannot be told from the best
    faelle: int  # that it has a verdict on, shared or not


class Verlernt(Struct, frozen=True):
    """A case that was learnt and is lost in the last run, and whether each run can do it."""

    fall: str
    verlauf: list[bool]


class Reihe(Struct, frozen=True):
    """All figures are on the `faelle` that every run shares."""

    faelle: int
    bester: str
    glieder: list[Reihenglied]
    verlernt: list[Verlernt]


class Einigkeit(Struct, frozen=True):
    """A case that no run passes, the runs that give one and the same answer, and its diff."""

    fall: str
    laeufe: list[str]
    unterschiede: list[Unterschied] | None
    modelle: int  # how many different ones those runs are known to be of


class Gegenueberstellung(Struct, frozen=True):
    """All runs, and each later one against the first or the one before it."""

    laeufe: list[Laufbericht]
    vergleiche: list[Vergleich]
    histogramm: Histogramm | None
    schranke: Schranke | None
    falltabelle: list[Fallzeile]
    fallnamen: dict[str, Fallname]
    warnungen: list[Warnung]
    bester: str | None
    reihe: Reihe | None
    einig: list[Einigkeit]

    def lauf(self, name: str) -> Laufbericht:
        return next(lauf for lauf in self.laeufe if lauf.name == name)

    def gruende_gegen(self, vergleich: Vergleich) -> list[Meldung]:
        gruende = self.schranke.gruende if self.schranke else []
        return [grund for grund in gruende if grund.lauf == vergleich.neu]
