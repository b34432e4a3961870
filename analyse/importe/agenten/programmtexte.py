"""What agents say only in words: that a command failed, and that a message is their own.

ATIF has those of any agent, so they are listed once.
"""

import re
from collections.abc import Iterable
from typing import Any

from analyse.importe.gespraechsbau import Gespraechsbau
from analyse.schnittstellen.bausteine import als_objekt

_AM_ANFANG = re.compile(
    r"""(?x)
    Exit[ ]code:?[ ](-?\d+)  # Codex, Claude Code
    | (?:Chunk[ ]ID|Command|Wall[ ]time):.*\n(?:(?!Output:).*\n){,3}?
      Process[ ]exited[ ]with[ ]code[ ](-?\d+)
    | <returncode>(-?\d+) | \{\s*"returncode":[ ]*(-?\d+)  # mini-swe-agent
    | (<exception> | The[ ]last[ ]command[ ]<command>)
    | (apply_patch[ ]verification[ ]failed | unsupported[ ](?:custom[ ]tool[ ])?call:  # Codex
      | failed[ ]to[ ]parse[ ]function[ ]arguments | Script[ ]failed | execution[ ]error:
      | (?:exec[ ]command|patch)[ ]rejected | failed[ ]in[ ]sandbox | exec_command[ ]failed)
    """
)
_AM_ENDE = re.compile(
    r"""(?x)
    "metadata":[ ]?\{[ ]?"exit_code":[ ]?(-?\d+)[^{}]*\}\}\s*\Z  # Codex
    | \nExit[ ]Code:[ ](-?\d+)  # Gemini CLI
      (?:\n(?:Signal|Background[ ]PIDs|Process[ ]Group[ ]PGID):.*)*\s*\Z
    | \[(?:Command[ ]finished|The[ ]command[ ]completed)[ ]with[ ]exit[ ]code[ ](-?\d+)  # OpenHands
      \.?\]\s*\Z
    """
)
_ENDE = 200
# Its first line names the working directory, which is no change of the prompt.
_ANWEISUNG = re.compile(r"# AGENTS\.md instructions.*\s*|(?=<user_instructions>)")
# The user's own words may follow these.
_VORSPANN = re.compile(r"(?s)(?:\s*<(system-reminder|ide_\w+|environment_context)>.*?</\1>\s*)*+")
AM_LIMIT = "Output token limit hit"
_EINSCHUEBE = (
    # Claude Code
    *("<local-command-", "<bash-", "<task-notification>"),
    *("[Request interrupted", "Base directory for this skill:", AM_LIMIT),
    "This session is being continued from a previous conversation",
    # Codex
    *("<turn_aborted>", "<subagent_notification>", "<skill>"),
    "<user_shell_command>",
)


def ist_gescheitert(ausgabe: str) -> bool | None:
    """Only the frame around an output counts, since a command may print anything. None without."""
    treffer = _AM_ANFANG.match(ausgabe) or _AM_ENDE.search(ausgabe, max(len(ausgabe) - _ENDE, 0))
    return treffer[treffer.lastindex or 0] != "0" if treffer else None


def nimm_als_nutzer(bau: Gespraechsbau, teile: Iterable[str]) -> None:
    """The parts of a message that has the user's role."""
    eigene = []
    for teil in teile:
        vorspann = _VORSPANN.match(teil)
        bau.schiebe_ein(vorspann[0] if vorspann else "")
        text = teil[vorspann.end() :] if vorspann else teil
        if text.startswith("<local-command-std"):
            bau.nimm_zurueck("<command-name>")  # the program has answered it, and not the model
        elif anweisung := _ANWEISUNG.match(text):
            bau.weise_an(text[anweisung.end() :].partition("<environment_context>")[0])
        elif text.lstrip().startswith(_EINSCHUEBE):
            bau.schiebe_ein(text)
        else:
            eigene.append(text)
    bau.frage_nach("".join(eigene))


def wie_gesendet(argumente: Any) -> Any:
    """Claude Code wraps those that it could not read."""
    return als_objekt(als_objekt(argumente).get("__unparsedToolInput")).get("raw", argumente)
