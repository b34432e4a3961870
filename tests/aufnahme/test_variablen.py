"""Where each variable's requests would go. Nothing here is sent."""

import pytest

from analyse.fehler import Eingabefehler, Eingabewarnung
from aufnahme.mitschnitt.wege import plane_wege, uebergangene
from aufnahme.variablen import mit_basisurls

A, B, C = "https://a.test", "https://b.test", "https://c.test"
OPENAI, ANTHROPIC, AZURE = "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "AZURE_OPENAI_ENDPOINT"
GOOGLE = "https://generativelanguage.googleapis.com"


@pytest.mark.parametrize(
    ("url", "umgebung", "erwartet"),
    [
        (
            None,
            {OPENAI: f"{A}/x"},
            {OPENAI: f"{A}/x", "OPENAI_API_BASE": f"{A}/x", ANTHROPIC: None},
        ),
        (None, {OPENAI: A, "OPENAI_API_BASE": B}, {OPENAI: A, "OPENAI_API_BASE": B}),
        (
            None,
            {OPENAI: " ", "ANTHROPIC_API_BASE": f"{B}/v1/messages"},
            {OPENAI: None, ANTHROPIC: B},
        ),
        (None, {"OLLAMA_HOST": "a.test"}, {"OLLAMA_API_BASE": "http://a.test:11434"}),
        (None, {AZURE: A, OPENAI: B}, {"AZURE_API_BASE": A, OPENAI: B, "OPENAI_API_BASE": None}),
        (C, {}, {OPENAI: f"{C}/v1", ANTHROPIC: C, "GEMINI_API_BASE": f"{C}/v1beta", AZURE: None}),
        (f"{C}/api/v1", {}, {OPENAI: f"{C}/api/v1", ANTHROPIC: f"{C}/api"}),
        (C, {OPENAI: A, ANTHROPIC: B}, {OPENAI: f"{C}/v1", ANTHROPIC: B}),
        (B, {OPENAI: A, ANTHROPIC: B}, {OPENAI: A, ANTHROPIC: B}),
        (A, {AZURE: A}, {AZURE: A, OPENAI: None}),
        (C, {ANTHROPIC: "http://localhost:8081"}, {ANTHROPIC: C}),
        ("https://eu.api.openai.com/v1", {}, {ANTHROPIC: None, "OLLAMA_HOST": None}),
        ("https://notopenai.com/v1", {}, {ANTHROPIC: "https://notopenai.com"}),
        (
            "https://api.anthropic.com/v1",
            {OPENAI: A},
            {OPENAI: A, ANTHROPIC: "https://api.anthropic.com"},
        ),
        (
            f"{GOOGLE}/v1beta/openai/",
            {},
            {OPENAI: f"{GOOGLE}/v1beta/openai", "GOOGLE_GEMINI_BASE_URL": GOOGLE},
        ),
    ],
)
def test_each_variable_keeps_to_its_providers_server(url, umgebung, erwartet):
    ziele = {v: w.endpunkt.ursprung + w.basis for v, w in plane_wege(url, umgebung, 8081).items()}
    assert {variable: ziele.get(variable) for variable in erwartet} == erwartet


@pytest.mark.parametrize(
    ("url", "umgebung", "schluessel", "abgewiesen"),
    [
        (C, {}, "sk-ant-api03-abcdefgh", True),
        (C, {OPENAI: C}, "sk-ant-api03-abcdefgh", True),
        (C, {ANTHROPIC: C}, "sk-ant-api03-abcdefgh", False),
        (C, {}, "sk-of-the-gateway-1", False),
        ("https://api.anthropic.com", {}, "sk-ant-api03-abcdefgh", False),
        ("http://localhost:4000", {}, "sk-ant-api03-abcdefgh", False),
    ],
)
def test_a_providers_own_key_goes_only_where_it_is_meant_to(url, umgebung, schluessel, abgewiesen):
    einwand = plane_wege(url, umgebung, 0)[ANTHROPIC].einwand(url, [("x-api-key", schluessel)])
    assert bool(einwand) is abgewiesen
    assert schluessel not in (einwand or "")


@pytest.mark.parametrize(
    ("url", "umgebung", "pfad"),
    [
        (C, {}, "/v1/messages"),
        (None, {ANTHROPIC: "https://api.anthropic.com"}, "/v1/messages"),
        (None, {ANTHROPIC: C}, "/messages"),
    ],
)
def test_a_client_that_expects_the_version_in_its_variable_gets_it(url, umgebung, pfad):
    assert plane_wege(url, umgebung, 0)[ANTHROPIC].mit_version("/messages") == pfad


def test_what_is_missing_is_named_without_its_value():
    with (
        pytest.warns(Eingabewarnung, match=f"^{OPENAI} is no base URL") as warnungen,
        pytest.raises(Eingabefehler, match=r"give --url.* or set"),
    ):
        plane_wege(None, {OPENAI: "geheim"}, 0)
    assert "geheim" not in str(warnungen[0].message)
    umgebung = {OPENAI: A, "OPENAI_API_KEY": "k", "ANTHROPIC_API_KEY": "k"}
    [warnung] = uebergangene(plane_wege(None, umgebung, 0), umgebung)
    assert ANTHROPIC in warnung


@pytest.mark.parametrize(
    ("umgebung", "ausnahmen"),
    [
        ({}, None),
        ({"ALL_PROXY": A}, "127.0.0.1"),
        ({"http_proxy": A, "NO_PROXY": "b.test"}, "b.test,127.0.0.1"),
        ({"HTTP_PROXY": A, "no_proxy": "*"}, "*"),
    ],
)
def test_no_http_proxy_gets_our_requests(umgebung, ausnahmen):
    neue = mit_basisurls(umgebung, {OPENAI: "http://127.0.0.1:1/v1"})
    assert neue.get("no_proxy") == neue.get("NO_PROXY") == ausnahmen
