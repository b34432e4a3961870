"""Lines that are rewritten in place."""

import io
from pathlib import Path

import pytest

from analyse.geheimnisse import Geheimnisse
from aufnahme.nachtrag import Gespraechszeilen, mit_vermerk, summe
from aufnahme.schreiber import Schreiber

ZIELE = ["p", "p.gz", "p.zst"]
KURZ, LANG, LETZTE = b'{"a":1}', b'{"a":"the quick brown fox jumps over it"}', b'{"b":2}'


class Ende(BaseException):
    pass


@pytest.mark.parametrize("ziel", ZIELE)
@pytest.mark.parametrize(
    ("schritt", "alt", "neu", "bleibt"),
    [("write", KURZ, LANG, KURZ), ("truncate", LANG, KURZ, KURZ)],
)
def test_a_kill_between_the_steps_costs_no_line(ziel, schritt, alt, neu, bleibt, monkeypatch):
    def ende(*_):
        raise Ende

    sterbende = type("Datei", (io.BufferedRandom,), {schritt: ende})
    with Schreiber(Path(ziel)) as schreiber, monkeypatch.context() as kurz:
        schreiber.schreibe(alt)
        schreiber.schreibe(LETZTE)
        kurz.setattr(Path, "open", lambda pfad, _: sterbende(io.FileIO(pfad, "r+")))
        with pytest.raises(Ende):
            schreiber.ersetze_zeilen({alt: neu})
    with Schreiber(Path(ziel)) as schreiber:
        schreiber.ordne_ende()
        assert list(filter(None, schreiber.zeilen())) == [LETZTE, bleibt]


def test_a_line_that_marks_a_loss_loses_its_credential_too():
    zeile = b'{"fall":"a","frage":"Nimm swordfish","treffer":0}'
    geheime = Geheimnisse(vergebene={"swordfish": "[redacted]"})
    neue = Gespraechszeilen({summe(zeile)}).bereinige(geheime, [b'{"fo', mit_vermerk(zeile)])
    assert list(neue.values()) == [b'{"fall":"a","frage":"Nimm [redacted]","verloren":true}']
