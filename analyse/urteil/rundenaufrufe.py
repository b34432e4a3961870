"""A round's calls: which of them count, and how those meet what is expected of the whole."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import ZERBROCHEN, Aufruf, Befund
from analyse.erwartung.erfolg import Rundenausgang
from analyse.erwartung.regeln import KEINE_REGELN, Regel, Regeln, passt_auf
from analyse.erwartung.rundenziel import Ziel, lies_ziel, rundenziel_aus, zieltext
from analyse.erwartung.soll import Soll
from analyse.erwartung.variantenregister import engere_wahl
from analyse.protokoll.zeile import Rundenziel
from analyse.runden.runde import Runde
from analyse.runden.schritt import Schritt, Tat, Versuch
from analyse.urteil.befund import Variantentreffer
from analyse.urteil.gesamtabgleich import Gesamtabgleich, gesamtabgleich

_OHNE_ZIEL = Ziel(None, [], [], None)


class Rundenaufruf(Struct, frozen=True):
    """A call's standing in its round. `index` is its step's; `beiseite` are rules that match."""

    index: int
    versuch: Versuch
    verboten: bool
    beiseite: list[Regel]
    # Unreadable, left unanswered in a broken answer that the round got over, after its parting,
    # only waiting, or listed only for being forbidden.
    verworfen: bool

    @property
    def zaehlt(self) -> bool:
        return not (self.verworfen or self.beiseite)

    @property
    def gilt(self) -> bool:
        """It counts, or would if its tool were not free."""
        return not self.verworfen and all(regel.option == "frei" for regel in self.beiseite)

    @property
    def aufruf(self) -> Aufruf:
        return self.versuch.aufruf


class RundeMitRegeln(Runde, frozen=True, dict=True):
    regeln: Regeln = KEINE_REGELN
    erfolg: str | None = None  # the outcome by which its run is judged

    @cached_property
    def rundenziel(self) -> str | None:
        """Any of its lines may carry it, or a part of it."""
        texte = list(dict.fromkeys(s.ziel for s in self.schritte if s.ziel))
        if len(texte) < 2:
            return texte[0] if texte else None
        return zieltext(reduce(Rundenziel.ergaenze, map(rundenziel_aus, texte)))

    @cached_property
    def ziel(self) -> Ziel:
        return lies_ziel(self.rundenziel) if self.rundenziel else _OHNE_ZIEL

    @cached_property
    def je_zug(self) -> bool:
        return any(schritt.mit_soll for schritt in self.schritte)

    @cached_property
    def ausgang(self) -> Rundenausgang | None:
        """None where the calls decide. A round owes the outcome that others of its run have."""
        if not self.erfolg or self.je_zug or self.ziel.soll is not None or self.ziel.worte:
            return None
        genannte = (schritt.ausgang for schritt in reversed(self.schritte))
        return next(filter(None, genannte), Rundenausgang(self.erfolg))

    @property
    def als_ganzes(self) -> bool:
        return (self.rundenziel is not None or self.ausgang is not None) and not self.je_zug

    @property
    def ist_gespraech(self) -> bool:
        return self.als_ganzes or (not self.je_zug and len(self.schritte) > 1)

    @cached_property
    def abzweig(self) -> int | None:
        """In a repeat, the answer that parts from the history that later steps were given."""
        schritte = self.schritte if self.als_ganzes else ()
        return next((index for index, schritt in enumerate(schritte) if schritt.abgezweigt), None)

    @cached_property
    def gueltige(self) -> Sequence[Schritt]:
        """Whatever follows a parting, or a call that got no result, had another history."""
        if self.abzweig is not None:
            return self.schritte[: self.abzweig + 1]
        letzte = (s.zug for s in self.eigene[:-1] if s.wartet_vergeblich)
        zug = next(letzte, None)
        return self.schritte if zug is None else [s for s in self.schritte if s.zug <= zug]

    def _aufrufe_im_schritt(self, index: int) -> Iterator[Rundenaufruf]:
        schritt, fremd = self.schritte[index], index >= len(self.gueltige)
        folgt = index + 1 < len(self.schritte) and not schritt.abgezweigt
        ueberwunden = folgt and schritt.befund in ZERBROCHEN
        for versuch in schritt.versuche:
            ergebnis = versuch.ergebnis
            beiseite = [Regel("frei", m) for m in passt_auf(versuch.name, self.regeln.frei)]
            beiseite += (
                Regel("fehlschlag", m) for m in (ergebnis.fehlschlaege if ergebnis else ())
            )
            unlesbar = versuch.arguments is None
            yield Rundenaufruf(
                index,
                versuch,
                verboten=bool(passt_auf(versuch.name, self.ziel.verboten)),
                beiseite=[] if self.je_zug else beiseite,
                verworfen=fremd or unlesbar or versuch.wartet or (ueberwunden and not ergebnis),
            )

    @cached_property
    def _nach_regeln(self) -> list[Rundenaufruf]:
        alle: list[Rundenaufruf] = []
        for index, schritt in enumerate(self.schritte):
            alle += self._aufrufe_im_schritt(index)
            for versuch in schritt.nebenversuche:
                # A history repeats what was recorded too.
                verboten = passt_auf(versuch.name, self.ziel.verboten)
                if verboten and all(aufruf.versuch.name != versuch.name for aufruf in alle):
                    alle.append(Rundenaufruf(index, versuch, True, [], verworfen=True))
        return alle

    @cached_property
    def _gesamtabgleich(self) -> Gesamtabgleich | None:
        if (soll := self.ziel.soll) is None:
            return None
        ist = [aufruf.aufruf for aufruf in self._nach_regeln if aufruf.gilt]

        def erfuellt(varianten: Soll) -> bool:
            return gesamtabgleich(ist, varianten, self.regeln).treffer.befund is Befund.GELUNGEN

        if self.ziel.referenz:
            soll = self.regeln.ohne_freie(soll)
        else:
            soll = engere_wahl(ist, self.rundenziel or "", self.regeln, erfuellt)
        fremd = any(schritt.fremdes_soll for schritt in self.schritte)
        return gesamtabgleich(ist, soll, self.regeln, fremd)

    @property
    def abgleich(self) -> Variantentreffer | None:
        return self._gesamtabgleich.treffer if self._gesamtabgleich else None

    @cached_property
    def aufrufe(self) -> list[Rundenaufruf]:
        alle = list(self._nach_regeln)
        geltende = [stelle for stelle, aufruf in enumerate(alle) if aufruf.gilt]
        for nummer in self._gesamtabgleich.gezaehlte if self._gesamtabgleich else ():
            alle[geltende[nummer]] = replace(alle[geltende[nummer]], beiseite=[])
        return alle

    @cached_property
    def gezaehlte(self) -> list[Rundenaufruf]:
        return [aufruf for aufruf in self.aufrufe if aufruf.zaehlt]

    @property
    def hohler_aufruf(self) -> Rundenaufruf | None:
        """Some servers and tracers write {} for arguments that were cut."""
        letzter = self.aufrufe[-1] if self.aufrufe else None
        geschnitten = letzter and self.schritte[letzter.index].befund is Befund.ABGESCHNITTEN
        return letzter if letzter and geschnitten and letzter.versuch.arguments == {} else None

    @property
    def vergleichsformen(self) -> tuple[bytes, ...]:
        """The counted calls as they are held against another round's, in any order."""
        hohler = self.hohler_aufruf
        aufrufe = (aufruf.aufruf for aufruf in self.gezaehlte if aufruf is not hohler)
        return tuple(sorted(self.regeln.vergleichsschluessel(a) for a in aufrufe))

    @property
    def offen(self) -> bool:
        """It ends in a call without a result. Steps that were planned one by one may well."""
        if self.je_zug or (self.schritte[-1].zuege_soll and not self.als_ganzes):
            return False
        letzter = next((a for a in reversed(self.aufrufe) if not a.verworfen), None)
        if letzter is None or letzter.versuch.ergebnis:
            return False
        # A handoff never returns.
        return not any(schritt.tat is Tat.SPRICHT for schritt in self.gueltige[letzter.index + 1 :])

    @property
    def unzugestellt(self) -> bool:
        """The application did not get an answer as it is judged, or a counted call failed."""
        schritte = (s for s in self.schritte if not s.ersetzt)
        return any(s.unzugestellt for s in schritte) or any(
            aufruf.versuch.gescheitert for aufruf in self.gezaehlte
        )
