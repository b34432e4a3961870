"""From a round's judged lines to its `Rundenakte`, with each fault at the call that has it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import UNSET, Struct

from analyse.auswertung.einzelfall import fundstelle
from analyse.auswertung.mappe.akte import (
    Argument,
    Aufrufakte,
    Nachricht,
    Rundenakte,
    Sollakte,
    Zugakte,
)
from analyse.auswertung.transkript import Ausfuehrung, Wortwechsel, transkript
from analyse.begriffe import Befund
from analyse.erwartung.aufruftext import als_aufruftext
from analyse.erwartung.unterschiede import Unterschied, gleicher_anfang
from analyse.erwartung.ziel import lies_worte, rundenziel_aus
from analyse.jsonwerte import als_text
from analyse.laeufe.gespraeche import Verlauf
from analyse.protokoll.zeile import Anfragebeleg
from analyse.schnittstellen.anfrage import gespraech, nachrichten_in
from analyse.schnittstellen.nachrichten import rolle_von, text_in
from analyse.urteil.aufrufdiff import (
    Fehlstelle,
    fehlstellen_der_antwort,
    fehlstellen_der_runde,
    vor_dem_schnitt,
)
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import Runde, Rundenaufruf

_VOR_DER_ABWEICHUNG = 200  # characters that are kept of what two long values share


class _Fehler(Struct, frozen=True):
    """Differences by the `id` of the call that has them, and those that no call has."""

    je_aufruf: dict[int, list[Unterschied]]
    uebrige: list[Unterschied]


def _verorte(stellen: Iterable[Fehlstelle], aufrufe: Sequence[Rundenaufruf]) -> _Fehler:
    fehler = _Fehler({}, [])
    for stelle in stellen:
        if stelle.aufruf is None or not aufrufe:
            fehler.uebrige.append(stelle.unterschied)
        else:
            fehler.je_aufruf.setdefault(id(aufrufe[stelle.aufruf]), []).append(stelle.unterschied)
    return fehler


def _fehler_der_antwort(schritt: BeurteilteZeile, aufrufe: list[Rundenaufruf]) -> _Fehler:
    if schritt.urteil.befund is Befund.ANFRAGEFEHLER:
        return _Fehler({}, [])
    # A stored reading need not have the calls that the answer shows.
    dieselben = [a.versuch.name for a in aufrufe] == [a.name for a in schritt.variante.ist]
    return _verorte(fehlstellen_der_antwort(schritt), aufrufe if dieselben else ())


def _ausgelassen(anzahl: int) -> str:
    return f"[... {anzahl:,} characters left out ...]"


def _beiseite(aufruf: Rundenaufruf) -> str | None:
    if aufruf.zaehlt or aufruf.verboten:
        return None
    return aufruf.beiseite[0].option if aufruf.beiseite else "verworfen"


def _wie_gekommen(schritt: BeurteilteZeile) -> Iterator[str]:
    if schritt.antwort.text:
        yield schritt.antwort.text
    for roh in schritt.antwort.aufrufe if schritt.urteil.bruch else ():
        argumente = roh.arguments if isinstance(roh.arguments, str) else als_text(roh.arguments)
        yield f"{roh.name} {argumente}"


def _erwartete_werkzeuge(runde: Runde, schritte: Sequence[BeurteilteZeile]) -> list[str]:
    listen = [schritt.variante.soll for schritt in schritte]
    listen += (variante.aufrufe for variante in runde.ziel.soll or ())
    return sorted({e.name for liste in listen for e in liste or () if isinstance(e.name, str)})


def _unerreicht(runde: Runde) -> int:
    """The plan of a round that is judged as a whole is only an upper bound."""
    geplant = 0 if runde.als_ganzes else max(s.zuege_soll or 0 for s in runde.schritte)
    return max(runde.erster_zug + geplant - 1 - runde.schritte[-1].zug, 0)


class Aktenfuehrer(Struct):
    """It keeps each system prompt once, and shortens texts to `max_text` characters."""

    max_text: int | None
    auftakte: dict[str, int] = {}
    auftaktzeichen: int = 0
    gekuerzt: bool = False

    def _text(self, text: str) -> str:
        """Start and end stay, since a cut or a call is usually at the end."""
        if self.max_text is None or len(text) <= self.max_text:
            return text
        self.gekuerzt, halb = True, self.max_text // 2
        return f"{text[:halb]}{_ausgelassen(len(text) - 2 * halb)}{text[-halb:]}"

    def _unterschied(self, unterschied: Unterschied) -> Unterschied:
        """With its values as text, in which the place where they part is never left out."""
        if unterschied.art == "werkzeug":
            return unterschied
        seiten = {"alt": unterschied.alt, "neu": unterschied.neu}
        texte = {seite: als_text(wert) for seite, wert in seiten.items() if wert is not UNSET}
        gleich = gleicher_anfang(texte.get("alt", ""), texte.get("neu", "")) - _VOR_DER_ABWEICHUNG
        if self.max_text and gleich > self.max_text // 4:
            self.gekuerzt = True
            texte = {seite: _ausgelassen(gleich) + text[gleich:] for seite, text in texte.items()}
        kurz = Unterschied(
            unterschied.pfad, unterschied.art, **{s: self._text(t) for s, t in texte.items()}
        )
        kurz.oberster_pfad = unterschied.oberster_pfad
        return kurz

    def _unterschiede(self, unterschiede: Sequence[Unterschied]) -> list[Unterschied]:
        return list(map(self._unterschied, unterschiede))

    def _aufrufe_im_soll(self, soll: Any) -> list[str] | None:
        if soll is None:
            return None
        teile = [[teil] for teil in soll] if isinstance(soll, list) else [soll]
        return [self._text(als_aufruftext(teil) or als_text(teil)) for teil in teile]

    def _soll_der_antwort(self, schritt: BeurteilteZeile) -> Sollakte | None:
        if (erwartung := schritt.zeile.erwartung).soll is None:
            return None
        worte = [self._text(als_text(matcher)) for matcher in lies_worte(erwartung.worte)]
        return Sollakte(self._aufrufe_im_soll(erwartung.soll), erwartung.reihenfolge, worte)

    def _soll_der_runde(self, runde: Runde) -> Sollakte | None:
        if not runde.rundenziel:
            return None
        geschrieben = rundenziel_aus(runde.rundenziel)
        return Sollakte(
            self._aufrufe_im_soll(geschrieben.soll_gesamt),
            bool(geschrieben.reihenfolge),
            [self._text(als_text(matcher)) for matcher in runde.ziel.worte],
            runde.ziel.verboten,
            runde.ziel.max_zuege,
        )

    def _aufruf(self, ausfuehrung: Ausfuehrung, unterschiede: list[Unterschied]) -> Aufrufakte:
        aufruf, ergebnis = ausfuehrung.aufruf, ausfuehrung.ergebnis
        name, falsche = aufruf.versuch.name, {u.oberster_pfad for u in unterschiede}
        return Aufrufakte(
            name=name,
            argumente=[
                Argument(self._text(feld), self._text(als_text(wert)), f"{name}.{feld}" in falsche)
                for feld, wert in aufruf.aufruf.arguments.items()
            ],
            unterschiede=self._unterschiede(unterschiede),
            ergebnis=ergebnis and self._text(ergebnis),
            mit_ergebnis=ergebnis is not None,
            beiseite=_beiseite(aufruf),
            verboten=aufruf.verboten,
        )

    def _zug(self, wechsel: Wortwechsel, der_runde: _Fehler) -> Zugakte:
        schritt, antwort, urteil = wechsel.schritt, wechsel.schritt.antwort, wechsel.schritt.urteil
        lesbare = [a for a in wechsel.ausfuehrungen if a.aufruf.versuch.arguments is not None]
        eigene = _fehler_der_antwort(schritt, [a.aufruf for a in lesbare])
        je_aufruf = der_runde.je_aufruf | eigene.je_aufruf
        worte, roh = schritt.worte, "\n".join(_wie_gekommen(schritt))
        falsches = vor_dem_schnitt(schritt)
        fehler = antwort.fehler or schritt.zeile.fehler
        return Zugakte(
            zug=schritt.zeile.zug,
            befund=urteil.befund,
            fragen=list(map(self._text, wechsel.fragen)),
            denken=self._text(antwort.denken),
            worte=self._text(worte),
            roh="" if roh.strip() == worte.strip() else self._text(roh),
            aufrufe=[self._aufruf(a, je_aufruf.get(id(a.aufruf), [])) for a in lesbare],
            soll=self._soll_der_antwort(schritt),
            unterschiede=self._unterschiede(eigene.uebrige),
            schon_falsch=falsches and self._unterschiede(falsches),
            unlesbar=fundstelle(schritt),
            fehler=fehler and self._text(fehler),
            hinweise=urteil.hinweise,
            dialekt=urteil.dialekt,
            finish_reason=antwort.stopp,
            dauer_s=schritt.zeile.dauer_s,
            tokens_aus=antwort.tokens_aus,
            tokengrenze=schritt.anfrage.tokengrenze,
        )

    def _vorgeschichte(self, anfrage: Anfragebeleg) -> list[Nachricht]:
        return [
            Nachricht(rolle_von(nachricht), self._text(text_in(nachricht) or als_text(nachricht)))
            for nachricht in nachrichten_in(anfrage.koerper)
        ]

    def _auftakt(self, text: str | None) -> int | None:
        if not text:
            return None
        if (text := self._text(text)) not in self.auftakte:
            self.auftakte[text] = len(self.auftakte)
            self.auftaktzeichen += len(text)
        return self.auftakte[text]

    def akte(self, verlauf: Verlauf, schritte: Sequence[BeurteilteZeile]) -> Rundenakte:
        runde, erste = verlauf.runde, schritte[0].zeile.anfrage
        fehler = _verorte(fehlstellen_der_runde(runde), runde.gezaehlte)
        beginn = gespraech(erste.koerper)
        return Rundenakte(
            runde=verlauf.nummer,
            zuege=[self._zug(wechsel, fehler) for wechsel in transkript(runde, schritte)],
            je_zug=runde.je_zug,
            auftakt=self._auftakt(beginn.auftakt or erste.auftakt),
            vorgeschichte=self._vorgeschichte(erste) if beginn.zuege else [],
            soll=self._soll_der_runde(runde),
            unterschiede=self._unterschiede(fehler.uebrige),
            erwartete_werkzeuge=_erwartete_werkzeuge(runde, schritte),
            unerreicht=_unerreicht(runde),
            unfertig=runde.urteil.unfertig,
            offen=runde.offen,
            abzweig=None if runde.abzweig is None else runde.schritte[runde.abzweig].zug,
            veroeffentlicht=schritte[runde.urteil.entscheidend].zeile.veroeffentlicht,
        )
