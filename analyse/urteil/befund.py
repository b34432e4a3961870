"""The judge: the table of verdicts and the hints, as pure functions."""

from msgspec import Struct

from analyse.begriffe import Antwort, Aufruf, Befund, Ende, Hinweis, Lesung, Mangel, Urteil
from analyse.dialekte.leser import lies_text
from analyse.erwartung import aufrufpaare
from analyse.erwartung.soll import BELIEBIG, Aufrufliste, Erwartet, Soll, Variante
from analyse.protokoll.antwortbeleg import GESPEICHERT
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.schnittstellen.lesen.anfrage import Anfragerahmen
from analyse.urteil.schema import angebot_fuer, letztem_fehlt_pflichtargument, verletzt_schema

NATIV = "nativ"

_JEDER = Erwartet(BELIEBIG, BELIEBIG)
_EGAL = Variante(None)
_FALSCHE_AUFRUFE = frozenset(
    (Befund.AUFRUF_FEHLT, Befund.AUFRUF_ZUVIEL, Befund.FALSCHES_WERKZEUG, Befund.FALSCHE_ARGUMENTE)
)


class Variantentreffer(Struct, frozen=True, gc=False):
    """The verdict against one variant of the expectation."""

    befund: Befund
    soll: Aufrufliste | None
    treffer: dict[int, int]
    ist: tuple[Aufruf, ...] = ()  # as they were compared
    weitere: bool = False

    def rest(self) -> list[aufrufpaare.Paar]:
        return aufrufpaare.paare_rest(self.soll or (), self.ist, self.treffer, self.weitere)

    def maengel(self) -> tuple[Mangel, ...]:
        return aufrufpaare.maengel(self.rest()) if self.befund in _FALSCHE_AUFRUFE else ()


def _limit_vermutet(antwort: Antwort, tokengrenze: int | None) -> bool:
    aus = antwort.verbrauch.tokens_aus
    if antwort.ende is Ende.LIMIT or not tokengrenze or tokengrenze < 0 or aus is None:
        return False
    # With nothing of the answer to look at, a stated end in calls is believed.
    if antwort.text is None and not antwort.aufrufe and antwort.stopp == "tool_calls":
        return False
    anzahlen = antwort.verbrauch.am_limit or (aus,)
    return tokengrenze in anzahlen or tokengrenze - 1 in anzahlen


def _wirkt_geschnitten(
    lesung: Lesung, soll: Aufrufliste | None, treffer: int, werkzeuge: Werkzeuge | None
) -> bool:
    ist = lesung.aufrufe
    if lesung.bruch or not ist:
        return True
    if soll is None or (soll[-1:] == (_JEDER,) and len(ist) >= len(soll)):
        return (lesung.offen and soll is None) or letztem_fehlt_pflichtargument(lesung, werkzeuge)
    if len(ist) < len(soll):
        return True
    if lesung.offen and aufrufpaare.letzter_ohne_partner(soll, ist, treffer):
        return True
    return treffer < len(soll) and aufrufpaare.letztem_fehlen_nur_argumente(soll, ist, treffer)


def _gegen_soll(
    ist: tuple[Aufruf, ...], soll: Aufrufliste, treffer: int, variante: Variante
) -> Befund:
    if len(ist) < len(soll):
        return Befund.AUFRUF_FEHLT
    if len(ist) > len(soll) and not variante.weitere:
        return Befund.AUFRUF_ZUVIEL
    if treffer < len(soll):
        if aufrufpaare.namen_passen(soll, ist):
            return Befund.FALSCHE_ARGUMENTE
        return Befund.AUFRUF_FEHLT if variante.weitere else Befund.FALSCHES_WERKZEUG
    if variante.geordnet and not aufrufpaare.in_reihenfolge(soll, ist):
        return Befund.FALSCHE_REIHENFOLGE
    return Befund.GELUNGEN


def _befund(
    antwort: Antwort,
    lesung: Lesung,
    anfrage: Anfragerahmen,
    soll: Aufrufliste | None,
    treffer: int,
    variante: Variante,
) -> Befund:
    if antwort.ende is Ende.ABBRUCH:
        return Befund.ANFRAGEFEHLER
    if antwort.ende is Ende.FILTER:
        return Befund.GEFILTERT
    worte_wie_erwartet = soll == () and lesung.worte and not lesung.versucht
    vermutet = _limit_vermutet(antwort, anfrage.tokengrenze) and not worte_wie_erwartet
    am_limit = antwort.ende is Ende.LIMIT or (vermutet and not lesung.kaputt)
    if am_limit and _wirkt_geschnitten(lesung, soll, treffer, anfrage.werkzeuge):
        return Befund.ABGESCHNITTEN
    if lesung.bruch:
        return Befund.FORMATFEHLER
    if soll is None:
        return Befund.OHNE_SOLL
    if not (soll or lesung.aufrufe or lesung.worte or antwort.text is None):
        return Befund.KEINE_ANTWORT
    return _gegen_soll(lesung.aufrufe, soll, treffer, variante)


def guete(variante: Variantentreffer) -> tuple[bool, bool, int, int]:
    befund = variante.befund
    rang = list(Befund).index(befund)
    return befund is Befund.GELUNGEN, befund is Befund.ABGESCHNITTEN, len(variante.treffer), rang


def beste_variante(
    antwort: Antwort, lesung: Lesung, anfrage: Anfragerahmen, soll: Soll | None
) -> Variantentreffer:
    """Judges against the variant that the answer comes closest to."""
    if soll is None:
        return Variantentreffer(_befund(antwort, lesung, anfrage, None, 0, _EGAL), None, {})
    alle = []
    for variante in soll:
        if (erwartete := variante.aufrufe) is None:
            erwartete = (_JEDER,) * max(len(lesung.aufrufe), 1)
        treffer = aufrufpaare.paare_treffer(erwartete, lesung.aufrufe)
        befund = _befund(antwort, lesung, anfrage, erwartete, len(treffer), variante)
        alle.append(Variantentreffer(befund, erwartete, treffer, lesung.aufrufe, variante.weitere))
    return alle[0] if len(alle) == 1 else max(alle, key=guete)


def gegen_varianten(ist: tuple[Aufruf, ...], soll: Soll) -> Variantentreffer:
    """For calls that are known to be whole, such as a round's."""
    return beste_variante(Antwort(None), Lesung(ist), Anfragerahmen(None, False, None), soll)


def _aufruf_im_denken(antwort: Antwort, lesung: Lesung, werkzeuge: Werkzeuge | None) -> bool:
    gedanken = (antwort.denken, lesung.denken)
    return any(gedanke and lies_text(gedanke, werkzeuge).aufrufe for gedanke in gedanken)


def _hinweise_zu_aufrufen(lesung: Lesung, anfrage: Anfragerahmen) -> list[Hinweis]:
    hinweise = []
    if anfrage.nativ and lesung.dialekt not in (NATIV, GESPEICHERT):
        hinweise.append(Hinweis.NUR_IM_TEXT)
    if werkzeuge := anfrage.werkzeuge:
        verletzt = unbekannt = False
        for nummer, aufruf in enumerate(lesung.aufrufe):
            angebot = angebot_fuer(lesung, nummer, werkzeuge) if lesung.namensraeume else werkzeuge
            if aufruf.name not in angebot.funktionen:
                unbekannt |= aufruf.name not in angebot.eingebaute
            elif verletzt_schema(aufruf, angebot):
                verletzt = True
        if verletzt:
            hinweise.append(Hinweis.SCHEMA_VERLETZT)
        if unbekannt:
            hinweise.append(Hinweis.UNBEKANNTES_WERKZEUG)
    return hinweise


def _hinweise(
    antwort: Antwort, lesung: Lesung, anfrage: Anfragerahmen, variante: Variantentreffer
) -> tuple[Hinweis, ...]:
    if variante.befund is Befund.ANFRAGEFEHLER:
        return ()
    vermutet = _limit_vermutet(antwort, anfrage.tokengrenze)
    hinweise = [Hinweis.LIMIT_VERMUTET] if vermutet else []
    if lesung.aufrufe:
        if (vermutet or antwort.ende is Ende.LIMIT) and variante.befund is not Befund.ABGESCHNITTEN:
            hinweise.append(Hinweis.LIMIT_ERREICHT)
        hinweise += _hinweise_zu_aufrufen(lesung, anfrage)
    zu_wenige = len(lesung.aufrufe) < max(len(variante.soll or ()), 1)
    if zu_wenige and not lesung.bruch and _aufruf_im_denken(antwort, lesung, anfrage.im_text):
        hinweise.append(Hinweis.AUFRUF_IM_DENKEN)
    if lesung.verdacht and variante.befund is not Befund.ABGESCHNITTEN:
        hinweise.append(Hinweis.UNBEKANNTES_FORMAT)
    if lesung.dialekt == GESPEICHERT:
        hinweise.append(Hinweis.ROH_UNVOLLSTAENDIG)
    return tuple(hinweise)


def _schnitt(antwort: Antwort, lesung: Lesung) -> str:
    # All that a clipped text shows is reasoning; the other program took that for a broken call.
    im_denken = lesung.dialekt == GESPEICHERT and lesung.denken and not lesung.worte
    if lesung.aufrufe or (lesung.bruch and not im_denken):
        return "aufruf"
    if lesung.worte:
        return "worte"
    return "denken" if antwort.denken or lesung.denken else "unbekannt"


def _maengel(variante: Variantentreffer) -> tuple[Mangel, ...]:
    soll, befund = variante.soll or (), variante.befund
    if befund is Befund.ABGESCHNITTEN or befund is Befund.FORMATFEHLER:
        offene = (e.anzeige for s, e in enumerate(soll) if s not in variante.treffer)
        return tuple(Mangel(name, befund.value) for name in dict.fromkeys(offene))
    return variante.maengel()


def urteile(
    antwort: Antwort, lesung: Lesung, anfrage: Anfragerahmen, variante: Variantentreffer
) -> Urteil:
    befund = variante.befund
    return Urteil(
        befund,
        _hinweise(antwort, lesung, anfrage, variante),
        lesung.aufrufe,
        lesung.bruch is None and befund is not Befund.ANFRAGEFEHLER,
        len(variante.treffer),
        None if variante.soll is None else len(variante.soll),
        lesung.dialekt,
        lesung.bruch,
        _schnitt(antwort, lesung) if befund is Befund.ABGESCHNITTEN else None,
        _maengel(variante),
    )
