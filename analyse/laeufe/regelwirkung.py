"""How much each rule met in a run, and warnings where the rules look wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct, convert

from analyse.erwartung.regeln import Regel
from analyse.jsonwerte import lade
from analyse.laeufe.lauf import Lauf
from analyse.meldung import Meldung, meldung
from analyse.urteil.regeltreffer import Regeltreffer


class Regelwirkung(Struct, frozen=True):
    """The calls, arguments or texts that a rule met: in what was said, and in what was expected."""

    option: str
    muster: str
    anzahl: int
    im_soll: int


def regelwirkungen(lauf: Lauf) -> list[Regelwirkung]:
    if not (regeln := lauf.optionen.regeln):
        return []
    ist, soll = Counter[Regel](), Counter[Regel]()
    for text, zeilen in lauf.antworten["regeltreffer"].drop_nulls().value_counts().iter_rows():
        treffer = convert(lade(text), Regeltreffer)
        for zaehler, getroffene in ((ist, treffer.ist), (soll, treffer.soll)):
            zaehler.update({regel: n * zeilen for regel, n in Counter(getroffene).items()})
    for text in lauf.gespraeche["fehlschlaege"].drop_nulls():
        ist.update(Regel("fehlschlag", muster) for muster in lade(text))
    return [Regelwirkung(r.option, r.muster, ist[r], soll[r]) for r in regeln.alle()]


def wirkungen_je_lauf(laeufe: Sequence[Lauf]) -> dict[str, list[Regelwirkung]]:
    return {lauf.name: regelwirkungen(lauf) for lauf in laeufe if lauf.optionen.regeln}


def regelwarnungen(laeufe: Sequence[Lauf]) -> Iterator[Meldung]:
    for wirkungen in zip(*map(regelwirkungen, laeufe), strict=True):
        if not any(wirkung.anzahl or wirkung.im_soll for wirkung in wirkungen):
            regel = Regel(wirkungen[0].option, wirkungen[0].muster)
            nur_runden = regel.option in ("frei", "fehlschlag") and all(
                lauf.gespraeche.is_empty() for lauf in laeufe
            )
            yield meldung("regel_ohne_treffer", regel=regel, nur_runden=nur_runden)
    for lauf in laeufe:
        heute = lauf.optionen.regeln.alle()
        if fehlende := tuple(regel for regel in lauf.fruehere_regeln.alle() if regel not in heute):
            yield meldung("fruehere_regeln", name=lauf.name, regeln=fehlende)
