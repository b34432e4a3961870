"""Values that show by their shape alone that they are credentials.

Each has its issuer's prefix, so no id, UUID or hash fits. The scanners on PyPI either lack the
model providers' keys or are no longer maintained.
"""

import re
from collections.abc import Iterator

from analyse.protokoll.geheimnamen import wirkt_erzeugt

_FORMEN = {
    "OpenAI, Anthropic, OpenRouter, DeepSeek, LiteLLM, Langfuse": r"sk-[\w-]{20,}",
    "Groq, xAI, Perplexity, Cerebras": r"(?:gsk_|xai-|pplx-|csk-)[\w-]{24,}",
    "NVIDIA, Tavily": r"(?:nvapi|tvly)-[\w-]{24,}",
    "Hugging Face, Replicate, npm": r"(?:hf|r8|npm)_[A-Za-z0-9]{30,}",
    "LangSmith": r"lsv2_(?:pt|sk)_\w{30,}",
    "Google": r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}[\w-]|GOCSPX-[\w-]{20,}",
    "AWS": r"A[KS]IA[A-Z0-9]{16}\b|ABSK[A-Za-z0-9+/]{60,}=*",
    "Stripe": r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{10,}|whsec_[A-Za-z0-9+/]{24,}=*",
    "GitHub, GitLab": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}|glpat-[\w-]{20,}",
    "Slack": r"xox[abeprs]-[A-Za-z0-9-]{10,}|xapp-\d-[A-Za-z0-9-]{20,}",
    "SendGrid, PyPI": r"SG\.[\w-]{20,}\.[\w-]{20,}|pypi-Ag[\w-]{50,}",
    "Shopify, DigitalOcean, Databricks": r"(?:shp(?:at|ca|pa|ss)_|do[opr]_v1_|dapi)[a-f0-9]{32,}",
    "JSON Web Token": r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
}
# Looking behind comes second, since the search is quick only for what a pattern begins with.
_SCHLUESSEL = re.compile("|".join(_FORMEN.values()), re.ASCII)
_MITTEN_IM_WORT = re.compile(r"(?<=[A-Za-z0-9+])(?<!\\[nrt])(?<!%[0-9A-Fa-f]{2})")
_ZEILEN = r"(?:(?:\s|\\++[rn])*+[A-Za-z0-9+/=]{16,}+)++"
_PEM = re.compile(
    r"-----BEGIN [A-Z0-9 ]{,30}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:(?:[^-]|-(?!----)){{16,16000}}+-----END[A-Z0-9 ]{{,50}}-----|{_ZEILEN})"
)
_ANMELDUNG = re.compile(
    r"(?:(Authorization\W{1,6})(?:Bearer|Basic)|\bBearer) ([\w.~+/-]{7,}[\w-]=*)", re.I
)


def _mit_schema(text: str) -> Iterator[str]:
    """Outside a header these are ordinary words, and a template names its value in capitals."""
    for kopfzeile, wert in _ANMELDUNG.findall(text):
        if not re.fullmatch(r"[A-Z_]+", wert) if kopfzeile else wirkt_erzeugt(wert):
            yield wert


def formen_in(text: str) -> Iterator[str]:
    for treffer in _SCHLUESSEL.finditer(text):
        # Such as sk-learn-is-a-library-for-this.
        nur_worte = re.fullmatch(r"[a-z]+(?:-[a-z]+){3,}", treffer[0])
        if not (nur_worte or _MITTEN_IM_WORT.match(text, treffer.start())):
            yield treffer[0]
    if "PRIVATE KEY" in text:
        yield from _PEM.findall(text)
    if "earer " in text or "uthorization" in text:
        yield from _mit_schema(text)
