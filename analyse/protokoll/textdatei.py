"""A small file that people edit, read whole, so that it can be saved again as it was."""

import io

from msgspec import Struct

from analyse.fehler import Eingabefehler, warne
from analyse.grenzen import MAX_TEXTDATEI
from analyse.protokoll.dateiname import mit_dateiname, oeffne_strom
from analyse.protokoll.entpacken import entpackt
from analyse.protokoll.kalkulation import pruefe_keine_kalkulation
from analyse.protokoll.kodierung import UTF8, breite_kodierung, finde_kodierung, kodierungswarnungen


class Textdatei(Struct, frozen=True):
    """A small file's text with plain line breaks, and how it was saved."""

    text: str
    kodierung: str = UTF8
    bom: bool = False
    umbruch: str = "\n"

    @property
    def ist_utf8(self) -> bool:
        return self.kodierung == UTF8

    def als_bytes(self, text: str) -> bytes:
        """Another text, saved the same way if that encoding can hold it."""
        text = text.replace("\n", self.umbruch)
        try:
            return ("\ufeff" * self.bom + text).encode(self.kodierung)
        except UnicodeError:
            return text.encode("utf-8-sig", "backslashreplace")


def lies_textdatei(name: str, leise: bool = False) -> Textdatei:
    with mit_dateiname(name), oeffne_strom(name) as datei:
        daten = entpackt(datei.read(MAX_TEXTDATEI + 1), MAX_TEXTDATEI)
        pruefe_keine_kalkulation(daten, io.BytesIO(daten))
        kodierung = breite_kodierung(daten) or finde_kodierung([daten])
        warne(*() if leise else kodierungswarnungen(name, kodierung))
        try:
            text = daten.decode(kodierung)
        except UnicodeError:
            raise Eingabefehler("is neither Unicode nor Windows-1252 text") from None
    umbruch = "\r\n" if "\r\n" in text else "\n"
    schlicht = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return Textdatei(schlicht, kodierung, text.startswith("\ufeff"), umbruch)
