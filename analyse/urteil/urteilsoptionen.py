"""The choices that decide how a line is judged, already loaded."""

from msgspec import Struct
from msgspec.structs import replace

from analyse.dialekte.eigener import Parser
from analyse.erwartung.erfolg import SOLL
from analyse.erwartung.korrektur import Korrekturen
from analyse.erwartung.preise import Preise
from analyse.erwartung.regeln import KEINE_REGELN, Regeln
from analyse.protokoll.werkzeuge import Werkzeuge


class Urteilsoptionen(Struct, frozen=True):
    parser: Parser | None = None
    neu_lesen: bool = False  # sets aside what an earlier user's parser read
    dialekt: str | None = None
    werkzeuge: Werkzeuge | None = None  # for lines that name none
    korrekturen: Korrekturen = {}
    wie_gespeichert: bool = False
    regeln: Regeln = KEINE_REGELN
    preise: Preise = ()
    erfolg: str | None = None
    nach_faellen: bool = False  # the user's cases expect calls or words, so no outcome is asked

    @property
    def mit_eigenem_erfolg(self) -> bool:
        return self.erfolg not in (None, SOLL)

    def mit_faellen(self, korrekturen: Korrekturen) -> "Urteilsoptionen":
        verlangt = any(fall.verlangt_etwas for fall in korrekturen.values())
        return replace(self, korrekturen=korrekturen, nach_faellen=verlangt)
