"""Expectations that reach a line from outside. What they leave open stays as it was.

`soll` and `soll_gesamt` exclude each other, so a case that brings one takes the other away.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.erwartung.falldatei import Fall, Zug
from analyse.erwartung.muster import maskiere
from analyse.erwartung.soll import lies_soll
from analyse.erwartung.verdeckt import ersatz_fuer
from analyse.geheimnisse import Suche, nach_form, ohne_geheimes
from analyse.jsonwerte import schreibe
from analyse.protokoll.fallkennung import fallkennung
from analyse.protokoll.platzhalter import UNBEKANNTER, hat_platzhalter
from analyse.protokoll.zeile import Erwartung, Rundenziel, Zeile
from analyse.schnittstellen.lesen.anfrage import gespraech


class Sollkorrektur(Struct, frozen=True):
    soll: Any
    reihenfolge: bool | None
    zuege: int  # the steps that the case plans
    worte: Any = None


class Fallkorrektur(Struct, frozen=True):
    """`name` is the case's own id, and `fragen` are its user's messages if it is one chat."""

    zuege: dict[int, Sollkorrektur] = {}
    ziel: Rundenziel | None = None
    stufe: str | None = None
    name: str | None = None
    fragen: list[str] = []
    fragen_soll: int | None = None
    warnung: str | None = None  # for each line that it meets
    gefragt: list[str] = []  # the user's messages up to the end of the lines that it is for
    herkunft: str | None = None
    auftakt: str | None = None  # picks its rounds among those that ask the same
    schluessel: list[str] = []  # the values with a key's shape that it expects

    @property
    def frage(self) -> str:
        """Fit to be shown."""
        return str(ohne_geheimes(" / ".join(self.gefragt)))

    @property
    def verlangt_etwas(self) -> bool:
        je_zug = any(zug.soll is not None for zug in self.zuege.values())
        return je_zug or bool(self.ziel and self.ziel.verlangt_etwas)

    @property
    def werkzeuge(self) -> set[str]:
        """Those that it expects by name."""
        alle = [zug.soll for zug in self.zuege.values()] + [self.ziel and self.ziel.soll_gesamt]
        varianten = (variante for soll in alle for variante in lies_soll(soll) or ())
        return {erwartet.anzeige for variante in varianten for erwartet in variante.aufrufe or ()}

    def ergaenze(self, neuere: "Fallkorrektur") -> "Fallkorrektur":
        ziel = _vereine(self.ziel, neuere)
        ganz = neuere.ziel is not None and neuere.ziel.soll_gesamt is not None
        return replace(self, zuege={} if ganz else self.zuege | neuere.zuege, ziel=ziel)


# By the lines' `fall`.
Korrekturen = dict[str, Fallkorrektur]


def _korrektur(fall: Fall, zuege: list[Zug]) -> Fallkorrektur:
    je_zug = {
        nummer: Sollkorrektur(zug.soll, zug.reihenfolge, len(zuege), zug.worte)
        for nummer, zug in enumerate(zuege)
    }
    return Fallkorrektur(
        je_zug,
        fall.ziel,
        fall.stufe,
        fall.id,
        fragen_soll=fall.fragen_soll,
        gefragt=fall.fragen,
        herkunft=fall.herkunft,
        auftakt=fall.auftakt,
        schluessel=list(nach_form([list(je_zug.values()), fall.ziel])),
    )


def _nach_fragen(fall: Fall) -> Iterator[tuple[list[str], Fallkorrektur]]:
    """The proxy starts a new case with each question, under an id made of all so far."""
    fragen = list(fall.schleife.fragen) if fall.schleife else []
    abschnitte: dict[tuple[str, ...], list[Zug]] = {tuple(fragen): []} if fragen else {}
    for zug in fall.zuege:
        fragen += [zug.frage] if zug.frage else []
        if fragen:
            abschnitte.setdefault(tuple(fragen), []).append(zug)
    # What is expected of a whole round makes one of them all.
    if fragen and (fall.ziel or fall.schleife):
        abschnitte = {tuple(fragen): fall.zuege}
    for bisher, zuege in abschnitte.items():
        chat = list(bisher) if len(abschnitte) == 1 and len(bisher) > 1 else []
        yield list(bisher), replace(_korrektur(fall, zuege), fragen=chat, gefragt=list(bisher))


def _wie_getippt(frage: str) -> str:
    """Without what an editor adds unseen: a block's last break, fixed blanks, split accents."""
    return unicodedata.normalize("NFC", frage).replace("\xa0", " ").strip()


def _rivale(korrekturen: list[Fallkorrektur]) -> Fallkorrektur | None:
    """An earlier one that expects something else than the last."""
    letzte = korrekturen[-1]
    return next((k for k in korrekturen if (k.zuege, k.ziel) != (letzte.zuege, letzte.ziel)), None)


def korrekturen_aus(faelle: list[Fall], masken: Sequence[str] = ()) -> Korrekturen:
    """A case applies to the lines with its id, and to those that the proxy gave its question's."""
    genaue: dict[str, list[Fallkorrektur]] = defaultdict(list)
    maskierte: dict[str, list[Fallkorrektur]] = defaultdict(list)
    for fragen, korrektur in (paar for fall in faelle for paar in _nach_fragen(fall)):
        auftakt = [] if korrektur.auftakt is None else ["", korrektur.auftakt]
        genaue[fallkennung(fragen + auftakt)].append(korrektur)
        knappe = fragen if korrektur.fragen else list(map(_wie_getippt, fragen))
        for kennung in {fallkennung(maskiere(f, masken)) for f in (fragen, knappe) if not auftakt}:
            maskierte[kennung].append(korrektur)
    korrekturen: Korrekturen = {}
    for kennung, alle in (maskierte | genaue).items():
        korrekturen[kennung] = letzte = alle[-1]
        if not (rivale := _rivale(alle)):
            continue
        beide = f"the cases {rivale.name} and {letzte.name} have the same `frage`"
        korrekturen[kennung] = (
            replace(letzte, warnung=f"{beide}, so only the latter applies")
            if kennung in genaue
            else Fallkorrektur(warnung=f"{beide} but for masks or blanks, so neither applies")
        )
    return korrekturen | {fall.id: _korrektur(fall, fall.zuege) for fall in faelle}


def fuer_geschwaerzte_frage(
    fragen: Sequence[str], faelle: Iterable[Fallkorrektur], masken: Sequence[str]
) -> Fallkorrektur | None:
    """The one case that has these masked questions but for credentials."""
    geschwaerzt = hat_platzhalter(fragen)
    passende = {
        fall.name: fall
        for fall in faelle
        if len(fall.gefragt) == len(fragen) and fall.auftakt is None
        if geschwaerzt or hat_platzhalter(fall.gefragt)
        if ersatz_fuer(maskiere(fall.gefragt, masken), fragen)
    }
    return next(iter(passende.values())) if len(passende) == 1 else None


def _vereine(bisher: Rundenziel | None, korrektur: Fallkorrektur) -> Rundenziel | None:
    ziel = (bisher or Rundenziel()).ergaenze(korrektur.ziel or Rundenziel())
    if any(zug.soll is not None for zug in korrektur.zuege.values()):
        ziel = replace(ziel, soll_gesamt=None, reihenfolge=None, referenz=False)
    return None if ziel == Rundenziel() else ziel


def _mit_zug(bisher: Erwartung, zug: Sollkorrektur, einzeln: bool) -> Erwartung:
    laenger = zug.zuege > (bisher.zuege or 1) and not einzeln
    unveraendert = zug.soll in (None, bisher.soll) and zug.worte in (None, bisher.worte)
    return Erwartung(
        bisher.soll if zug.soll is None else zug.soll,
        bisher.reihenfolge if zug.reihenfolge is None else zug.reihenfolge,
        zug.zuege if laenger else bisher.zuege,
        bisher.echter_befund if unveraendert else None,
        bisher.worte if zug.worte is None else zug.worte,
        bisher.ziel,
        bisher.fragen,
    )


def _wie_geschwaerzt(
    korrektur: Fallkorrektur, zeile: Zeile, masken: Sequence[str]
) -> Fallkorrektur:
    """With its credentials as the line has them, so that they compare and are never shown."""
    ersatz: dict[str, str] = {}
    if korrektur.schluessel:
        im_klartext = schreibe((zeile.anfrage.koerper, zeile.beleg, zeile.frueher.ist)).decode()
        ersatz = {wert: UNBEKANNTER for wert in korrektur.schluessel if wert not in im_klartext}
    if korrektur.gefragt and hat_platzhalter((korrektur.gefragt, zeile.anfrage.koerper)):
        fragen = [korrektur.gefragt, gespraech(zeile.anfrage.koerper).fragen]
        ersatz |= ersatz_fuer(*maskiere(fragen, masken)) or {}
    if not ersatz:
        return korrektur
    suche = Suche(ersatz)

    def ersetzt(teil: Any, *felder: str) -> Any:
        return teil and replace(teil, **{f: suche.ersetze_in(getattr(teil, f)) for f in felder})

    zuege = {nummer: ersetzt(zug, "soll", "worte") for nummer, zug in korrektur.zuege.items()}
    return replace(korrektur, zuege=zuege, ziel=ersetzt(korrektur.ziel, "soll_gesamt", "worte"))


def korrigiere(zeile: Zeile, korrekturen: Korrekturen, masken: Sequence[str] = ()) -> Zeile:
    if zeile.ohne_inhalt or zeile.nebenanfrage or not (korrektur := korrekturen.get(zeile.fall)):
        return zeile
    korrektur = _wie_geschwaerzt(korrektur, zeile, masken)
    # `wiederhole --nur` sends single steps on purpose, which make no whole round.
    erwartung, einzeln = zeile.erwartung, bool(zeile.kopf.nur)
    if not zeile.unter and (zug := korrektur.zuege.get(zeile.zug)):
        erwartung = _mit_zug(erwartung, zug, einzeln)
    if (erwartung.ziel or korrektur.ziel) and not einzeln:
        ziel = _vereine(erwartung.ziel, korrektur)
        ganz = ziel is not None and ziel.soll_gesamt is not None
        if ganz:
            erwartung = Erwartung(zuege=erwartung.zuege, fragen=erwartung.fragen)
        erwartung = replace(erwartung, ziel=ziel, fragen=korrektur.fragen_soll or erwartung.fragen)
    if zeile.erwartung.fremd or erwartung.aufrufe != zeile.erwartung.aufrufe:
        erwartung = replace(erwartung, fremd=True)
    # A case that only adds to the line's expectation does not change where that came from.
    unveraendert = erwartung.aufrufe == zeile.erwartung.aufrufe
    herkunft = korrektur.herkunft or (zeile.erwartung.herkunft if unveraendert else None)
    erwartung = replace(erwartung, herkunft=herkunft)
    stufe = korrektur.stufe if zeile.stufe is None else zeile.stufe
    verluste = [*zeile.verluste, korrektur.warnung] if korrektur.warnung else zeile.verluste
    return replace(zeile, erwartung=erwartung, stufe=stufe, verluste=verluste)
