"""The table of dialects. Where two forms match at one place, the earlier row reads."""

from analyse.dialekte.familien import (
    command_r,
    deepseek,
    function_tag,
    gemma,
    glm,
    granite,
    harmony,
    hermes,
    invoke_xml,
    json,
    kimi,
    mistral,
    phi,
    pythonic,
    qwen_xml,
    react,
)
from analyse.dialekte.form import Form

DIALEKTE: dict[str, tuple[Form, ...]] = {
    "hermes": hermes.FORMEN,
    "json": json.FORMEN,
    "function_tag": function_tag.FORMEN,
    "pythonic": pythonic.FORMEN,
    "mistral": mistral.FORMEN,
    "qwen_xml": qwen_xml.FORMEN,
    "deepseek": deepseek.FORMEN,
    "kimi": kimi.FORMEN,
    "glm": glm.FORMEN,
    "harmony": harmony.FORMEN,
    "gemma": gemma.FORMEN,
    "granite": granite.FORMEN,
    "phi": phi.FORMEN,
    "invoke_xml": invoke_xml.FORMEN,
    "command_r": command_r.FORMEN,
    "react": react.FORMEN,
}
