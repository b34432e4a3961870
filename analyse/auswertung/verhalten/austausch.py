"""Westfall and Young's max-T: rounds change places between two runs, within each case.

Each feature is held against the largest statistic of each exchange. So equal agents give any
finding at all in at most 5 % of comparisons, however many features there are.
"""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

ANORDNUNGEN = 1000  # the observed one, and the exchanges
_SAAT = 0
# Equal sums differ by rounding, and must still tie.
_UNSCHAERFE = 1e-4

Zahlen = NDArray[np.float32]


class Block(Struct, frozen=True):
    """Cases with equal numbers of rounds, by case and round. The first `alte` are the old run's."""

    alte: int
    werte: Zahlen  # and by feature; 0 where it is unknown
    bekannt: NDArray[np.bool_]  # the same, or one for all features
    spalten: NDArray[np.intp]  # which of all features those are
    verlaeufe: NDArray[np.uint32]  # and by what they may agree in; equal where they do
    gewichte: Zahlen  # by case


class Maxtest(Struct, frozen=True):
    """By feature, and then by what the runs may disagree in. `z` is positive where it rose."""

    z: Zahlen
    p_werte: NDArray[np.float64]
    vertauschte: Zahlen  # `z` under each exchange

    def gleichlauf(self, a: int, b: int) -> float:
        """The correlation of two features."""
        x, y = self.vertauschte[a], self.vertauschte[b]
        return float(x @ y / np.sqrt((x @ x) * (y @ y)))


def _als_neu(zufall: np.random.Generator, faelle: int, runden: int, alte: int) -> NDArray[np.int8]:
    """By case, round and arrangement, 1 where the round counts as new."""
    neu = np.empty((faelle, runden, ANORDNUNGEN), np.int8)
    offene = np.full((faelle, ANORDNUNGEN), runden - alte, np.int8)
    for runde in range(runden):
        neu[:, runde] = zufall.integers(runden - runde, size=offene.shape, dtype=np.int8) < offene
        offene -= neu[:, runde]
    neu[:, :, 0] = np.arange(runden) >= alte
    return neu


def _zentriert(werte: Zahlen, bekannt: NDArray[np.bool_]) -> Zahlen:
    """Less the mean of its case. What is unknown stands at that mean."""
    anzahl = bekannt.sum(1, np.float32, keepdims=True).clip(1)
    zentriert: Zahlen = werte - werte.sum(1, keepdims=True) / anzahl * bekannt
    # What rounding leaves of equal values would add up over many cases.
    return zentriert * (abs(zentriert) > _UNSCHAERFE)


def _einig(verlaeufe: NDArray[np.uint32]) -> Zahlen:
    """Whether each two rounds agree, less the mean of their case."""
    andere = 1 - np.eye(verlaeufe.shape[-1], dtype=np.float32)
    einig: Zahlen = (verlaeufe[..., None] == verlaeufe[..., None, :]) * andere
    einig -= einig.sum((-1, -2), keepdims=True) / andere.sum() * andere
    return einig


class Austausch:
    def __init__(self, merkmale: int, verlaeufe: int) -> None:
        self._zufall = np.random.default_rng(_SAAT)
        self._summen = np.zeros((merkmale, ANORDNUNGEN), np.float32)
        self._uneinig = np.zeros((verlaeufe, ANORDNUNGEN), np.float32)

    def nimm(self, block: Block) -> None:
        werte, einig = (
            _zentriert(block.werte, block.bekannt),
            _einig(block.verlaeufe.swapaxes(1, 2)),
        )
        # No exchange matters to a case whose rounds are all alike.
        bewegt = werte.any((1, 2)) | einig.any((1, 2, 3))
        werte, einig, gewichte = werte[bewegt], einig[bewegt], block.gewichte[bewegt]
        faelle, runden = werte.shape[:2]
        alte, neue = block.alte, runden - block.alte
        als_neu = _als_neu(self._zufall, faelle, runden, alte)
        # The new mean less the old is this multiple of the new rounds' centred sum.
        werte *= gewichte[:, None, None] * (1 / alte + 1 / neue)
        # A case's last round is minus the sum of its others, which spares it a row.
        gewaehlt = (als_neu[:, :-1] - als_neu[:, -1:]).astype(np.float32)
        self._summen[block.spalten] += np.tensordot(werte[:, :-1], gewaehlt, ((0, 1), (0, 1)))
        innere = (alte * (alte - 1) + neue * (neue - 1)) / 2
        for art in np.flatnonzero(einig.any((0, 2, 3))):
            ueber_kreuz = np.einsum(
                "fra,fra->fa", als_neu, einig[:, art] @ (1 - als_neu).astype(np.float32)
            )
            self._uneinig[art] -= gewichte @ ueber_kreuz * (1 / innere + 1 / (alte * neue))

    def ergebnis(self) -> Maxtest:
        summen, merkmale = np.vstack([self._summen, self._uneinig]), len(self._summen)
        streuung = np.sqrt((summen**2).mean(1, keepdims=True))
        streuung[streuung < _UNSCHAERFE] = np.inf
        z: Zahlen = summen / streuung
        # Runs that agree more with each other than with themselves do not differ.
        betraege = np.vstack([abs(z[:merkmale]), z[merkmale:].clip(0)])
        p_werte = (betraege.max(0) >= betraege[:, :1] - _UNSCHAERFE).mean(1)
        return Maxtest(z[:, 0], p_werte, z[:, 1:])
