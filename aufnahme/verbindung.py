"""How a request leaves this process: whose certificates count, and through which proxy it goes."""

import ipaddress
import os
from functools import cache
from ssl import SSLContext
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx2
from socksio import SOCKSError

from analyse.fehler import Eingabefehler


def ist_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def liegt_hier(url: str) -> bool:
    """Servers print 0.0.0.0 as their own address."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    return ist_loopback(host) or host in ("0.0.0.0", "::") or host.endswith(".localhost")


@cache
def _tls_mit(datei: str | None, _ordner: str | None) -> SSLContext:
    try:
        return httpx2.create_ssl_context()
    except OSError:
        raise Eingabefehler(f"SSL_CERT_FILE: no certificate can be read from {datei}") from None


def tls() -> SSLContext:
    """Trusts what these variables name, or else the system's store, which is slow to load."""
    return _tls_mit(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


def _taugt_als_proxy(angabe: str) -> bool:
    try:
        url = httpx2.Proxy(angabe if "://" in angabe else f"http://{angabe}").url
    except (ValueError, httpx2.InvalidURL):
        return False
    # After a bare / or # in a password, the user's name would be taken for the host.
    return bool(url.host) and 0 <= (url.port or 0) < 2**16 and "@" not in str(url)


def _proxys_fuer(url: str) -> dict[str, str]:
    """Nothing for this machine goes through one."""
    proxys = {} if liegt_hier(url) else getproxies()
    if proxys.get("no") == "*":
        return {}
    return {
        f"{art.upper()}_PROXY": proxys[art] for art in ("http", "https", "all") if art in proxys
    }


class _Client(httpx2.AsyncClient):
    async def send(self, request: httpx2.Request, **optionen: Any) -> httpx2.Response:
        try:
            return await super().send(request, **optionen)
        except SOCKSError as fehler:  # httpx2 lets it through before 2.18.4
            raise httpx2.ProxyError(str(fehler)) from None


def neuer_client(url: str, **optionen: Any) -> httpx2.AsyncClient:
    """Follows no redirect. The library's own errors would quote a proxy's password."""
    for name, angabe in (proxys := _proxys_fuer(url)).items():
        if not _taugt_als_proxy(angabe):
            raise Eingabefehler(
                f"{name} must be an http, https, socks5 or socks5h URL, "
                "with any password percent-encoded"
            )
    try:
        return _Client(verify=tls(), trust_env=bool(proxys), **optionen)
    except (ValueError, httpx2.InvalidURL):
        raise Eingabefehler("NO_PROXY must be a list of hosts, separated by commas") from None


def rat_ohne_verbindung(url: str, fehler: Exception | None) -> str:
    if "certificate" in str(fehler).lower():
        return "check --url, and that the system's store or SSL_CERT_FILE has its authority"
    return f"check {', '.join(['--url', *_proxys_fuer(url)])}, and that the server is running"
