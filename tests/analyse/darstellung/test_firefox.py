"""The HTML report in Firefox, which is driven by its own protocol, Marionette."""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tests.analyse.darstellung.seite import AGENT

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
EINSTELLUNGEN = {
    "marionette.port": 0,
    # It starts offline, and would otherwise call home.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.manage-offline-status": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "nimbus.rollouts.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    # It starts sooner with fewer processes.
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "network.process.enabled": False,
    "extensions.webextensions.remote": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
}
ESCAPE = "\ue00c"


class Marionette:
    def __init__(self, strom):
        self._strom = strom
        self._lies()
        self("NewSession", timeouts={"implicit": 10_000})

    def _lies(self):
        laenge = b""
        while (zeichen := self._strom.read(1)) not in (b":", b""):
            laenge += zeichen
        return json.loads(self._strom.read(int(laenge)))

    def __call__(self, befehl, **angaben):
        text = json.dumps([0, 0, f"WebDriver:{befehl}", angaben]).encode()
        self._strom.write(b"%d:%b" % (len(text), text))
        self._strom.flush()
        _, _, fehler, ergebnis = self._lies()
        assert not fehler, fehler
        return ergebnis.get("value")

    def an(self, wahl, befehl, **angaben):
        """Waits for the element."""
        (kennung,) = self("FindElement", using="css selector", value=wahl).values()
        return self(befehl, id=kennung, **angaben)


@pytest.fixture
def firefox(tmp_path):
    if not FIREFOX:
        pytest.skip("there is no Firefox")
    (profil := tmp_path / "profil").mkdir()
    zeilen = (f"user_pref({json.dumps(paar)[1:-1]});\n" for paar in EINSTELLUNGEN.items())
    (profil / "user.js").write_text("".join(zeilen))
    befehl = [
        FIREFOX,
        "--headless",
        "--offline",
        "--no-remote",
        "--marionette",
        "--profile",
        profil,
    ]
    umgebung = os.environ | {"HOME": str(profil), "MOZ_CRASHREPORTER_DISABLE": "1"}
    umgebung["MOZ_REMOTE_SETTINGS_DEVTOOLS"] = "1"  # or it would ignore that server
    with subprocess.Popen(befehl, env=umgebung) as prozess:
        try:
            port, frist = profil / "MarionetteActivePort", time.monotonic() + 60
            while not (port.exists() and port.read_text()):
                assert prozess.poll() is None
                assert time.monotonic() < frist
                time.sleep(0.05)
            ort = "127.0.0.1", int(port.read_text())
            with socket.create_connection(ort, 60) as leitung, leitung.makefile("rwb") as strom:
                yield Marionette(strom)
        finally:
            prozess.kill()


def test_a_case_is_found_opened_at_its_step_and_closed(firefox, analyse):
    analyse("vergleich", *AGENT, "--frei", "search_*", "-o", "seite.html")
    firefox("Navigate", url=Path("seite.html").resolve().as_uri())
    firefox.an("#suche", "ElementSendKeys", text="rechnung.")
    firefox.an(".fall a[href$='fall=chat']", "ElementClick")
    assert firefox.an(".treffer", "GetElementText") == "Rechnung."
    firefox.an(".koepfe .schlecht a", "ElementClick")
    assert "step 2 · cut off" in firefox.an(".ziel > h4", "GetElementText")
    firefox.an(".ziel", "ElementSendKeys", text=ESCAPE)
    assert firefox.an("body:has(dialog:empty) .fall a:focus", "GetElementText") == "chat"
    assert firefox("GetCurrentURL").endswith("#suche=rechnung.")
