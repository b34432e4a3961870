"""The variables from which SDKs and frameworks take their base URL, and setting them."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from msgspec import Struct


class Anbieter(Struct, frozen=True, eq=False):
    """The variables that go with one key. Each has the path that it wants below a server's root."""

    name: str
    variablen: dict[str, str]
    am_gateway: bool = False  # its clients speak an interface that other servers offer too
    domains: tuple[str, ...] = ()
    schluessel: tuple[str, ...] = ()  # the variables that hold its key
    schluesselform: str | None = None  # of the keys that it issues itself

    @property
    def variable(self) -> str:
        """That of its own SDK."""
        return next(iter(self.variablen))

    def betreibt(self, url: str) -> bool:
        return f".{urlsplit(url).hostname}".endswith(tuple(f".{d}" for d in self.domains))

    def hat_ausgestellt(self, schluessel: str) -> bool:
        return bool(self.schluesselform and re.match(self.schluesselform, schluessel))


OPENAI = Anbieter(
    "OpenAI",
    # LlamaIndex reads only the second, and LangChain prefers it.
    {"OPENAI_BASE_URL": "/v1", "OPENAI_API_BASE": "/v1"},
    am_gateway=True,
    domains=("openai.com",),
    schluessel=("OPENAI_API_KEY",),
    schluesselform=r"sk-(?:proj-|svcacct-|admin-|\w+T3BlbkFJ)",
)
# Its clients in LangChain and for Node read OpenAI's variables too, and refuse them beside these.
AZURE = Anbieter(
    "Azure",
    {"AZURE_OPENAI_ENDPOINT": "", "AZURE_API_BASE": ""},
    domains=("azure.com", "azure.us", "azure.cn", "api.cognitive.microsoft.com"),
    schluessel=("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
)
ANBIETER = (
    OPENAI,
    AZURE,
    Anbieter(
        "Anthropic",
        {"ANTHROPIC_BASE_URL": "", "ANTHROPIC_API_URL": "", "ANTHROPIC_API_BASE": ""},
        am_gateway=True,
        domains=("anthropic.com",),
        schluessel=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        schluesselform="sk-ant-",
    ),
    Anbieter(
        "Gemini",
        {"GOOGLE_GEMINI_BASE_URL": "", "GEMINI_API_BASE": "/v1beta"},
        am_gateway=True,
        domains=("generativelanguage.googleapis.com",),
        schluessel=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        schluesselform=r"AIza|AQ\.",
    ),
    Anbieter(
        "Ollama",
        {"OLLAMA_HOST": "", "OLLAMA_BASE_URL": "", "OLLAMA_API_BASE": ""},
        am_gateway=True,
        schluessel=("OLLAMA_API_KEY",),
    ),
    Anbieter("Vertex", {"GOOGLE_VERTEX_BASE_URL": ""}),
    Anbieter("Anthropic on Vertex", {"ANTHROPIC_VERTEX_BASE_URL": "/v1"}),
    Anbieter(
        "Groq",
        {"GROQ_BASE_URL": "", "GROQ_API_BASE": "/openai/v1"},
        domains=("groq.com",),
        schluessel=("GROQ_API_KEY",),
    ),
    Anbieter(
        "Cohere",
        {"CO_API_URL": "", "CO_BASE_URL": ""},
        domains=("api.cohere.com",),
        schluessel=("CO_API_KEY",),
    ),
    Anbieter("OpenRouter", {"OPENROUTER_API_BASE": "/v1"}, schluessel=("OPENROUTER_API_KEY",)),
    Anbieter("DeepSeek", {"DEEPSEEK_API_BASE": "/v1"}, schluessel=("DEEPSEEK_API_KEY",)),
    Anbieter("xAI", {"XAI_API_BASE": "/v1"}, schluessel=("XAI_API_KEY",)),
    Anbieter("vLLM", {"VLLM_BASE_URL": "/v1", "HOSTED_VLLM_API_BASE": "/v1"}),
    Anbieter("LiteLLM's proxy", {"LITELLM_PROXY_API_BASE": "/v1"}),
)
# Set to a replay's address, by which a recorder under it knows it for one.
WIEDERGABE = "AUFNAHME_WIEDERGABE"

UMGANGEN = (
    "The application must take its base URL from a variable such as OPENAI_BASE_URL. A base_url "
    "in its code, or a .env that is loaded with override, goes past it: remove that, or give "
    "--port and name that port there"
)


def mit_basisurls(umgebung: Mapping[str, str], urls: Mapping[str, str]) -> dict[str, str]:
    """A command's environment, in which no HTTP proxy gets the requests for these URLs."""
    hosts = {urlsplit(url).hostname for url in urls.values()}
    neue = {**umgebung, **urls}
    # By itself, NO_PROXY would turn off the proxy of the system's settings.
    if any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in umgebung):
        bisher = umgebung.get("no_proxy") or umgebung.get("NO_PROXY") or ""
        alle = bisher if bisher == "*" else ",".join(filter(None, (bisher, *hosts)))
        neue |= {"no_proxy": alle, "NO_PROXY": alle}
    return neue
