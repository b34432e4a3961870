"""Values that show by their shape alone that they are credentials.

Each has its issuer's prefix, so no id, UUID or hash fits. The scanners on PyPI either lack the
model providers' keys or are no longer maintained.
"""

import re
import string
from collections.abc import Iterator

_FORMEN = {
    "OpenAI, Anthropic, OpenRouter, DeepSeek, LiteLLM, Langfuse": r"sk-[\w-]{20,}",
    "ElevenLabs, Novita": r"sk_[A-Za-z0-9]{32,}",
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
# A word starts after an escape or a terminal's colour too, and perhaps with a diff's sign.
_WORTANFANG = (
    r"(?:(?<![\w+-])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2})"
    r"|(?<=\[[mK])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))[+_-]?"
)
_ALLE = "|".join(_FORMEN.values())
_SCHLUESSEL = re.compile(f"{_WORTANFANG}({_ALLE})", re.ASCII)
# Where a key is to be expected, it may be shorter than its issuer's: people choose their own.
MIT_PRAEFIX = re.compile(r"\b(?:{})".format(re.sub(r"\{[2-9]\d,\}", "{16,}", _ALLE)))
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
