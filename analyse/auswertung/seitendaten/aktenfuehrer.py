"""From a round's judged lines to its `Rundenakte`, with each fault at the call that has it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.auswertung.einzelfall import fundstelle
from analyse.auswertung.seitendaten.akte import (
    Argument,
    Aufrufakte,
    Nachricht,
    Rundenakte,
    Sollakte,
    Zugakte,
)
from analyse.auswertung.seitendaten.kuerzung import Kuerzung
from analyse.begriffe import Aufruf, Befund, Rolle
from analyse.erwartung.aufruftext import als_aufruftext
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.rundenziel import lies_worte, rundenziel_aus
from analyse.erwartung.wertdiff import Unterschied
from analyse.jsonwerte import als_text, normalform
from analyse.protokoll.zeile import Anfragebeleg
from analyse.schnittstellen.lesen.anfrage import gespraech, nachrichten_in
from analyse.schnittstellen.lesen.bauplan import rolle_von
from analyse.urteil.aufrufdiff import (
    Fehlstelle,
    fehlstellen_der_antwort,
    fehlstellen_der_runde,
    vor_dem_schnitt,
)
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.rundenaufrufe import Rundenaufruf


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


_ROLLENNAMEN = dict(zip(Rolle, ("system", "user", "assistant", "tool"), strict=True))


def _nachrichtentext(nachricht: Any) -> str:
    """As JSON unless it is plain words, since it may hold calls in any interface's shape."""
    schlicht = isinstance(nachricht, dict) and nachricht.keys() == {"role", "content"}
    return (
        nachricht["content"]
        if schlicht and isinstance(nachricht["content"], str)
        else als_text(nachricht)
    )


def _erwartete_werkzeuge(runde: BeurteilteRunde, schritte: Sequence[BeurteilteZeile]) -> list[str]:
    listen = [schritt.variante.soll for schritt in schritte]
    listen += (variante.aufrufe for variante in runde.ziel.soll or ())
    return sorted({e.name for liste in listen for e in liste or () if isinstance(e.name, str)})


def _unerreicht(runde: BeurteilteRunde) -> int:
    """The plan of a round that is judged as a whole is only an upper bound."""
    geplant = 0 if runde.als_ganzes else max(s.zuege_soll or 0 for s in runde.schritte)
    return max(runde.erster_zug + geplant - 1 - runde.schritte[-1].zug, 0)


class Aktenfuehrer(Struct):
    """It keeps each system prompt once."""

    kurz: Kuerzung
    auftakte: dict[str, int] = {}
    auftaktzeichen: int = 0
    formen: dict[bytes, int] = {}  # numbers rather than checksums, which would give values away

    def _aufrufe_im_soll(self, soll: Any) -> list[str] | None:
        if soll is None:
            return None
        teile = [[teil] for teil in soll] if isinstance(soll, list) else [soll]
        return [self.kurz.text(als_aufruftext(teil) or als_text(teil)) for teil in teile]

    def _soll_der_antwort(self, schritt: BeurteilteZeile) -> Sollakte | None:
        if (erwartung := schritt.zeile.erwartung).soll is None:
            return None
        worte = [self.kurz.text(als_text(matcher)) for matcher in lies_worte(erwartung.worte)]
        return Sollakte(self._aufrufe_im_soll(erwartung.soll), erwartung.reihenfolge, worte)

    def _soll_der_runde(self, runde: BeurteilteRunde) -> Sollakte | None:
        if not runde.rundenziel:
            return None
        geschrieben = rundenziel_aus(runde.rundenziel)
        return Sollakte(
            self._aufrufe_im_soll(geschrieben.soll_gesamt),
            bool(geschrieben.reihenfolge),
            [self.kurz.text(als_text(matcher)) for matcher in runde.ziel.worte],
            runde.ziel.verboten,
            runde.ziel.max_zuege,
        )

    def _argumente(self, aufruf: Aufruf, regeln: Regeln, falsche: set[str]) -> Iterator[Argument]:
        verglichene = regeln.vergleichsform(aufruf).arguments
        for name, wert in aufruf.arguments.items():
            form = None
            if name in verglichene:
                form = self.formen.setdefault(normalform(verglichene[name]), len(self.formen))
            falsch = f"{aufruf.name}.{name}" in falsche
            yield Argument(self.kurz.text(name), self.kurz.text(als_text(wert)), form, falsch)

    def _aufruf(
        self, aufruf: Rundenaufruf, regeln: Regeln, unterschiede: list[Unterschied]
    ) -> Aufrufakte:
        ergebnis = aufruf.versuch.ergebnis.text if aufruf.versuch.ergebnis else None
        falsche = {unterschied.oberster_pfad for unterschied in unterschiede}
        return Aufrufakte(
            name="" if aufruf.versuch.arguments is None else aufruf.versuch.name,
            argumente=list(self._argumente(aufruf.aufruf, regeln, falsche)),
            unterschiede=self.kurz.unterschiede(unterschiede),
            ergebnis=ergebnis and self.kurz.text(ergebnis),
            mit_ergebnis=ergebnis is not None,
            beiseite=_beiseite(aufruf),
            verboten=aufruf.verboten,
        )

    def _zug(self, runde: BeurteilteRunde, index: int, der_runde: _Fehler) -> Zugakte:
        schritt, auftakt = runde.antworten[index], runde.schritte[index].auftakt
        antwort, urteil = schritt.antwort, schritt.urteil
        aufrufe = [aufruf for aufruf in runde.aufrufe if aufruf.index == index]
        eigene = _fehler_der_antwort(
            schritt, [a for a in aufrufe if a.versuch.arguments is not None]
        )
        bekannt = index and auftakt == runde.schritte[index - 1].auftakt
        je_aufruf = der_runde.je_aufruf | eigene.je_aufruf
        worte, roh = schritt.worte, "\n".join(_wie_gekommen(schritt))
        falsches = vor_dem_schnitt(schritt)
        fehler = antwort.fehler or schritt.zeile.fehler
        return Zugakte(
            zug=schritt.zeile.zug,
            befund=urteil.befund,
            auftakt=None if bekannt else self._auftakt(auftakt),
            fragen=list(map(self.kurz.text, runde.schritte[index].fragen)),
            denken=self.kurz.text(antwort.denken),
            worte=self.kurz.text(worte),
            roh="" if roh.strip() == worte.strip() else self.kurz.text(roh),
            aufrufe=[
                self._aufruf(a, schritt.optionen.regeln, je_aufruf.get(id(a), []))
                for a in aufrufe
                if a.versuch.arguments is not None or a.versuch.ergebnis
            ],
            soll=self._soll_der_antwort(schritt),
            unterschiede=self.kurz.unterschiede(eigene.uebrige),
            schon_falsch=falsches and self.kurz.unterschiede(falsches),
            unlesbar=fundstelle(schritt),
            fehler=fehler and self.kurz.text(fehler),
            hinweise=urteil.hinweise,
            dialekt=urteil.dialekt,
            finish_reason=antwort.stopp,
            dauer_s=schritt.zeile.dauer_s,
            tokens_aus=antwort.tokens_aus,
            tokengrenze=schritt.anfrage.tokengrenze,
        )

    def _vorgeschichte(self, anfrage: Anfragebeleg) -> list[Nachricht]:
        return [
            Nachricht(
                _ROLLENNAMEN[rolle_von(nachricht)], self.kurz.text(_nachrichtentext(nachricht))
            )
            for nachricht in nachrichten_in(anfrage.koerper)
        ]

    def _auftakt(self, text: str | None) -> int | None:
        if not text:
            return None
        if (text := self.kurz.text(text)) not in self.auftakte:
            self.auftakte[text] = len(self.auftakte)
            self.auftaktzeichen += len(text)
        return self.auftakte[text]

    def akte(self, runde: BeurteilteRunde) -> Rundenakte:
        erste = (schritte := runde.antworten)[0].zeile.anfrage
        fehler = _verorte(fehlstellen_der_runde(runde), runde.gezaehlte)
        zuege = [self._zug(runde, index, fehler) for index in range(len(schritte))]
        if (beginn := gespraech(erste.koerper)).zuege:
            # The earlier questions stand in the history.
            offene = zuege[0].fragen[len(zuege[0].fragen) - beginn.neue_fragen :]
            zuege[0] = replace(zuege[0], fragen=offene)
        return Rundenakte(
            runde=runde.nummer,
            zuege=zuege,
            je_zug=runde.je_zug,
            vorgeschichte=self._vorgeschichte(erste) if beginn.zuege else [],
            soll=self._soll_der_runde(runde),
            unterschiede=self.kurz.unterschiede(fehler.uebrige),
            erwartete_werkzeuge=_erwartete_werkzeuge(runde, schritte),
            unerreicht=_unerreicht(runde),
            unfertig=runde.urteil.unfertig,
            offen=runde.offen,
            abzweig=None if runde.abzweig is None else runde.schritte[runde.abzweig].zug,
            veroeffentlicht=schritte[runde.urteil.entscheidend].zeile.veroeffentlicht,
        )
