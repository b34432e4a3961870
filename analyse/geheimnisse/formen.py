"""Values that show by their shape alone that they are credentials.

Each has its issuer's prefix, so no id, UUID or hash fits. The scanners on PyPI either lack the
model providers' keys or are no longer maintained.
"""

import re
import string
from collections.abc import Iterator

# By its prefixes, the rest of a key.
_FORMEN = {
    "sk-": r"[\w-]{20,}",  # OpenAI, Anthropic, OpenRouter, DeepSeek, LiteLLM, Langfuse
    "sk_": r"[A-Za-z0-9]{32,}",  # ElevenLabs, Novita
    "gsk_ xai- pplx- csk- nvapi- tvly-": r"[\w-]{24,}",  # Groq, Perplexity, Cerebras, NVIDIA, ...
    "hf_ r8_ npm_": r"[A-Za-z0-9]{30,}",  # Hugging Face, Replicate
    "lsv2_": r"(?:pt|sk)_\w{30,}",  # LangSmith
    "AIza": r"[\w-]{30,}",  # Google
    "ya29.": r"[\w.-]{20,}[\w-]",
    "GOCSPX- glpat-": r"[\w-]{20,}",  # Google, GitLab
    "AKIA ASIA": r"[A-Z0-9]{16}\b",  # AWS
    "ABSK": r"[A-Za-z0-9+/]{60,}=*",
    "rk_ sk_": r"(?:live|test|prod)_[A-Za-z0-9]{10,}",  # Stripe
    "whsec_": r"[A-Za-z0-9+/]{24,}=*",
    "ghp_ gho_ ghu_ ghs_ ghr_": r"[A-Za-z0-9]{20,}",  # GitHub
    "github_pat_": r"\w{22,}",
    "xox": r"[abeprs]-[A-Za-z0-9-]{10,}",  # Slack
    "xapp-": r"\d-[A-Za-z0-9-]{20,}",
    "SG.": r"[\w-]{20,}\.[\w-]{20,}",  # SendGrid
    "pypi-Ag": r"[\w-]{50,}",
    # Shopify, DigitalOcean, Databricks
    "shpat_ shpca_ shppa_ shpss_ doo_v1_ dop_v1_ dor_v1_ dapi": r"[a-f0-9]{32,}",
    "eyJ": r"[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",  # JSON Web Token
    # A PEM private key in base64, as Kubernetes keeps it
    "LS0tLS1CRUdJTiB": r"(?:SU0EgUFJJ|FQyBQUkl|QUklWQVRF|PUEVOU1NI)[A-Za-z0-9+/]{16,}=*",
}
PRAEFIXE = " ".join(_FORMEN).split()
ALLE_FORMEN = "|".join(re.escape(p) + rest for ps, rest in _FORMEN.items() for p in ps.split())
FORMANFAENGE = re.sub(r",\}[^|]*", "}", ALLE_FORMEN)  # each up to its first long run
# A word starts after an escape or a terminal's colour too, and perhaps with a diff's sign.
_WORTANFANG = (
    r"(?:(?<![\w+-])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2})"
    r"|(?<=\[[mK])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))[+_-]?"
)
_SCHLUESSEL = re.compile(f"{_WORTANFANG}({ALLE_FORMEN})", re.ASCII)
# Where a key is to be expected, it may be shorter than its issuer's: people choose their own.
MIT_PRAEFIX = re.compile(r"\b(?:{})".format(re.sub(r"\{[2-9]\d,\}", "{16,}", ALLE_FORMEN)))
# Such as sk-learn-is-a-library-for-it, or an article's number.
_WORTKETTE = re.compile(r"[a-z]+(?:-(?:[a-z]+|\d{1,4})){3,}")
# That search is slow, so it gets only the runs of such characters that are long enough for a key.
_IM_SCHLUESSEL = (string.ascii_letters + string.digits + "_.+/=-").encode()
_MASKE = bytes(ord("x" if byte in _IM_SCHLUESSEL else " ") for byte in range(256))
_LANGES_WORT = re.compile(b"x" * 15 + b"+")
_MAX_WORT = 4096  # a longer one is encoded data, in which any prefix turns up by chance
# Of a key that is cut off. Its lines may be numbered or quoted.
_ZEILEN = r"(?:(?:\\++[nrt]|\d{1,6}\b|[^\w+/])*+[A-Za-z0-9+/=]{16,}+)++"
PEM = re.compile(
    r"-----BEGIN [A-Z0-9 ]{,30}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:(?:[^-]|-(?!----)){{16,16000}}+-----END[A-Z0-9 ]{{,50}}-----|{_ZEILEN})"
)


def schluessel_in(text: str) -> Iterator[str]:
    for wort in _LANGES_WORT.finditer(text.encode("ascii", "replace").translate(_MASKE)):
        for treffer in _SCHLUESSEL.finditer(text, *wort.span()):
            zufall = len(wort[0]) > _MAX_WORT and treffer.start() > wort.start() + 1
            if not (zufall or _WORTKETTE.fullmatch(treffer[1])):
                yield treffer[1]
