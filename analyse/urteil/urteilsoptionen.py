"""The choices that decide how a line is judged, already loaded."""

from msgspec import Struct

from analyse.dialekte.eigener import Parser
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
