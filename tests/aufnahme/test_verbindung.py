"""Certificates and proxies. Every server here is the test's own, on loopback."""

import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
from pathlib import Path

import httpx
import httpx2
import pytest

from aufnahme import transport, verbindung
from tests.attrappe import Attrappe, freier_port
from tests.saetze import zeilen_von

# Only the test's proxy is ever asked for this name.
FERN = "http://modell.invalid/v1"


@pytest.fixture(autouse=True)
def _ohne_vorgaben(monkeypatch):
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def zertifikat(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    ordner = tmp_path_factory.mktemp("tls")
    for befehl in (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -out ca.pem "
        "-keyout schluessel -addext subjectAltName=IP:127.0.0.1 "
        "-addext keyUsage=digitalSignature,keyCertSign",
        "rehash .",
    ):
        subprocess.run(["openssl", *befehl.split()], cwd=ordner, check=True, capture_output=True)
    return ordner / "ca.pem"


@pytest.fixture
def sicher(zertifikat):
    tls, modell = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Attrappe()
    tls.load_cert_chain(zertifikat, zertifikat.with_name("schluessel"))
    modell.socket = tls.wrap_socket(modell.socket, server_side=True)
    with modell:
        yield modell.url.replace("http:", "https:")


@pytest.mark.parametrize("quelle", ["SSL_CERT_FILE", "SSL_CERT_DIR", "system"])
def test_every_sender_trusts_the_same(quelle, zertifikat, sicher, lauf, aufnahme, monkeypatch):
    if quelle == "system":
        speicher = ssl.create_default_context(cafile=zertifikat)
        monkeypatch.setattr(verbindung, "_tls_mit", lambda *_: speicher)
    else:
        monkeypatch.setenv(quelle, str(zertifikat if "FILE" in quelle else zertifikat.parent))
    assert "1 of 1 gelungen" in lauf(url=sicher).out
    assert "1 of 1 gelungen" in aufnahme("wiederhole", "p.jsonl", "--url", sicher, "-o", "w").out
    for bibliothek in (httpx, httpx2):
        with bibliothek.Client(transport=transport("t")) as client:
            assert client.get(f"{sicher}/models").status_code == 200


def test_an_unknown_certificate_is_refused(sicher, lauf):
    aus = lauf(url=sicher)
    assert (aus.code, "SSL_CERT_FILE" in aus.err, Path("p.jsonl").exists()) == (2, True, False)


class _Socks(socketserver.BaseRequestHandler):
    """Asks for a password, and leads every connection to the model."""

    def handle(self):
        for antwort in (b"\5\2", b"\1\0", b"\5\0\0\1" + bytes(6)):
            self.server.gehoert += self.request.recv(999)
            self.request.sendall(antwort)
        with socket.create_connection(self.server.modell) as modell:
            gegenueber = {modell: self.request, self.request: modell}
            while daten := (seite := select.select(list(gegenueber), [], [])[0][0]).recv(2**16):
                gegenueber[seite].sendall(daten)


@pytest.mark.parametrize("schema", ["socks5", "socks5h"])
def test_a_socks_proxy_is_used(schema, modell, lauf, monkeypatch):
    with socketserver.TCPServer(("127.0.0.1", 0), _Socks) as socks:
        socks.modell, socks.gehoert = modell.server_address, b""
        threading.Thread(target=socks.handle_request, daemon=True).start()
        monkeypatch.setenv(
            "ALL_PROXY", f"{schema}://u:ge%2Fheim@127.0.0.1:{socks.server_address[1]}"
        )
        assert "1 of 1 gelungen" in lauf(url=FERN).out
    assert (b"ge/heim" in socks.gehoert, b"modell.invalid" in socks.gehoert) == (True, True)
    assert "heim" not in str(zeilen_von("p.jsonl"))


def test_a_socks_proxy_that_hangs_up_is_named(lauf, monkeypatch):
    with socketserver.TCPServer(("127.0.0.1", 0), lambda leitung, *_: leitung.recv(99)) as socks:
        threading.Thread(target=socks.handle_request, daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5h://127.0.0.1:{socks.server_address[1]}")
        aus = lauf(url=FERN)
    assert (aus.code, "ALL_PROXY" in aus.err) == (2, True)


def test_a_proxy_that_is_not_there_is_named(lauf, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://u:geheim@127.0.0.1:{freier_port()}")
    aus = lauf(url=FERN)
    assert (aus.code, "HTTP_PROXY" in aus.err, "geheim" in aus.err) == (2, True, False)


@pytest.mark.parametrize(
    ("name", "wert"),
    [
        ("ALL_PROXY", "socks4://u:geheim@127.0.0.1:9"),
        ("ALL_PROXY", "socks5://u:geheim@127.0.0.1:99999"),
        ("HTTP_PROXY", "http://u:geheim/x@127.0.0.1:9"),
        ("HTTP_PROXY", "http://127.0.0.1:9#geheim@127.0.0.1:9"),
        ("HTTP_PROXY", "u:geheim@[::1"),
        ("HTTP_PROXY", "http://u:geheim@"),
        ("SSL_CERT_FILE", "fehlt.pem"),
        ("SSL_CERT_FILE", "faelle"),
    ],
)
def test_an_unusable_variable_is_one_line(name, wert, lauf, aufnahme, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{freier_port()}")
    monkeypatch.setenv(name, wert)
    for aus in (lauf(url=FERN), aufnahme("proxy", "--url", FERN, "--port", 0, "-o", "p.jsonl")):
        assert (aus.code, aus.err.splitlines()[-1].startswith(f"error: {name}")) == (2, True)
        assert ("geheim" in aus.err, Path("p.jsonl").exists()) == (False, False)
