"""Whether a start of the application left a recording that is of use."""

from collections.abc import Collection

from aufnahme.mitschnitt.ablage import Ablage
from aufnahme.mitschnitt.mitschnitt import Mitschnitt
from aufnahme.mitschnitt.proxy import Proxy
from aufnahme.variablen import UMGANGEN


class Ertrag:
    """`url` is the server that the user has asked for, if any."""

    def __init__(
        self, ablage: Ablage, mitschnitt: Mitschnitt, proxys: Collection[Proxy], url: str | None
    ) -> None:
        self._ablage, self._mitschnitt, self._proxys, self._url = ablage, mitschnitt, proxys, url
        self._geschrieben = self._beantwortet = 0  # before this start

    def _mangel(self) -> str | None:
        ablage = self._ablage
        if abweisung := next((p.abweisung for p in self._proxys if p.abweisung), None):
            return abweisung
        if ablage.verloren:
            return f"lines were lost ({ablage.verloren})"
        if ablage.geschrieben == self._geschrieben:
            return f"nothing was recorded. {UMGANGEN}"
        if ablage.beantwortet == self._beantwortet:
            return f"no request was answered. The last error: {(ablage.letzter_fehler or '')[:300]}"
        if self._url and not any(p.modellanfragen for p in self._proxys if p.weg.url == self._url):
            return "no request went to --url, since the SDK's variable names another server"
        return None

    def schliesse_start(self) -> str | None:
        """Gives what is amiss with it. All that follows belongs to the next."""
        mangel = self._mangel()
        self._geschrieben, self._beantwortet = self._ablage.geschrieben, self._ablage.beantwortet
        self._mitschnitt.neuer_start()
        return mangel
