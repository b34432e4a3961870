"""`bewerte`: every line again, with its derived fields renewed and nothing else touched."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct
from msgspec.structs import replace

from analyse.dialekte.eigener import ist_parsername
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import lade, schreibe
from analyse.protokoll.felder import ganzzahl
from analyse.protokoll.quelle import Quelle
from analyse.protokoll.zeile import NICHTS, objekt_in, rohe_felder
from analyse.protokoll.ziel import ganze_datei, packer
from analyse.tabelle.durchgang import Betrieb, Durchgang
from analyse.urteil.bewertung import Bewertung, abgeleitete_felder
from analyse.urteil.regeln import Regeln


class Umwertung(Struct, frozen=True):
    zeile: int
    fall: str
    runde: int
    zug: int
    alt: str
    neu: str


class Uebergang(Struct, frozen=True):
    alt: str
    neu: str
    anzahl: int


class Neubewertung(Struct, frozen=True):
    """Counts of lines. `umwertungen` names the first changed ones."""

    ziel: str
    zeilen: int
    uebersprungen: int
    gespeichert: int
    geaendert: int
    befunde: dict[str, int]
    uebergaenge: list[Uebergang]
    umwertungen: list[Umwertung]
    parser: dict[str, int]
    warnungen: list[str]


def _urspruenglich(
    felder: dict[str, Raw], bewertung: Bewertung, mit_vorgaben: bool
) -> dict[str, Any]:
    """What this pass replaces and nobody could derive again."""
    zeile = bewertung.zeile
    ersetzt = {name: felder.get(name) for name in ("ist", "form_ok") if bewertung.fremde_lesung}
    if mit_vorgaben:
        if schreibe(lade(felder.get("soll", NICHTS))) != schreibe(zeile.soll):
            ersetzt["soll"] = felder.get("soll")
        if bool(lade(felder.get("reihenfolge", NICHTS))) != zeile.reihenfolge:
            ersetzt["reihenfolge"] = felder.get("reihenfolge")
        if ganzzahl("zuege_soll", lade(felder.get("zuege_soll", NICHTS))) != zeile.zuege_soll:
            ersetzt["zuege_soll"] = felder.get("zuege_soll")
    return ersetzt


_Eintrag = tuple[bytes, Umwertung | None, tuple[str | None, str, str | None] | None]
_Buendel = tuple[bytes, list[Umwertung], Counter[tuple[str | None, str, str | None]]]


class Umschrift(Struct, frozen=True):
    ziel: Path
    quellhash: str
    regeln: Regeln
    nur_tag: str | None

    def _marke(self, bisher: Raw) -> dict[str, Any]:
        marke = {} if bisher is NICHTS else objekt_in(bisher)
        quellen = marke.get("quellen")
        parser = self.regeln.parser.name if self.regeln.parser else None
        return {
            "quellen": [*(quellen if isinstance(quellen, list) else ()), self.quellhash],
            "parser": parser if self.regeln.neu_lesen else marke.get("parser"),
        }

    def _erneuert(self, text: bytes, bewertung: Bewertung) -> bytes:
        zeile, regeln = bewertung.zeile, self.regeln
        felder: dict[str, Any] = rohe_felder(text)
        if ersetzt := _urspruenglich(felder, bewertung, bool(regeln.vorgaben)):
            felder["urspruenglich"] = ersetzt | (zeile.urspruenglich or {})
            felder |= {
                n: getattr(zeile, n) for n in ("soll", "reihenfolge", "zuege_soll") if n in ersetzt
            }
        if regeln.vorgaben and zeile.stufe and lade(felder.get("stufe", NICHTS)) is None:
            felder["stufe"] = zeile.stufe
        # Later commands must read the line with the same tools.
        if regeln.werkzeuge and bewertung.umstaende.werkzeuge is regeln.werkzeuge:
            felder["werkzeuge"] = regeln.werkzeuge.in_chatform()
        felder |= abgeleitete_felder(bewertung)
        felder["bewertung"] = self._marke(zeile.bewertung)
        return schreibe(felder) + b"\n"

    def zeile(self, nummer: int, position: int, text: bytes, bewertung: Bewertung) -> _Eintrag:
        zeile, urteil, alt = bewertung.zeile, bewertung.urteil, bewertung.gespeichert
        if self.nur_tag not in (None, zeile.tag):
            return b"", None, None
        wechsel = None
        if alt and alt is not urteil.befund:
            wechsel = Umwertung(nummer, zeile.fall, zeile.runde, zeile.zug, alt, urteil.befund)
        return self._erneuert(text, bewertung), wechsel, (alt, urteil.befund, urteil.dialekt)

    def uebersprungen(self, text: bytes) -> list[_Eintrag]:
        return [(text.rstrip(b"\r\n") + b"\n", None, None)]

    def buendle(self, ergebnisse: list[_Eintrag]) -> _Buendel:
        return (
            packer(self.ziel)(b"".join(zeile for zeile, _, _ in ergebnisse)),
            [wechsel for _, wechsel, _ in ergebnisse if wechsel],
            Counter(art for _, _, art in ergebnisse if art),
        )


def _summiert(paare: Iterator[tuple[Any, int]]) -> dict[Any, int]:
    summen: Counter[Any] = Counter()
    for schluessel, anzahl in paare:
        summen[schluessel] += anzahl
    return dict(sorted(summen.items(), key=lambda paar: (-paar[1], paar[0])))


def bewerte_neu(
    quelle: Quelle,
    nur_tag: str | None,
    ziel: Path,
    ueberschreiben: bool,
    regeln: Regeln,
    betrieb: Betrieb,
    genannt: int | None,
) -> Neubewertung:
    """Lines that cannot be read are copied as they are. `genannt` caps the changes listed."""
    arten: Counter[tuple[str | None, str, str | None]] = Counter()
    umwertungen: list[Umwertung] = []
    with ganze_datei(ziel, ueberschreiben, [quelle.name]) as datei:
        arbeit = Umschrift(ziel, quelle.hash(), regeln, nur_tag)
        durchgang = Durchgang(quelle, regeln, arbeit, betrieb)
        for davor, (zeilen, wechsel, anzahlen) in durchgang:
            datei.write(zeilen)
            arten += anzahlen
            platz = None if genannt is None else genannt - len(umwertungen)
            umwertungen += (replace(w, zeile=davor + w.zeile) for w in wechsel[:platz])
        if not arten:
            raise Eingabefehler(f"{quelle.name}: no line is tagged {nur_tag}")
    wege = _summiert(((alt, neu), n) for (alt, neu, _), n in arten.items() if alt and alt != neu)
    return Neubewertung(
        str(ziel),
        arten.total(),
        durchgang.uebersprungen,
        sum(n for (alt, _, _), n in arten.items() if alt),
        sum(wege.values()),
        _summiert((neu, n) for (_, neu, _), n in arten.items()),
        [Uebergang(alt, neu, anzahl) for (alt, neu), anzahl in wege.items()],
        umwertungen,
        _summiert((d, n) for (_, _, d), n in arten.items() if ist_parsername(d)),
        durchgang.warnungen(),
    )
