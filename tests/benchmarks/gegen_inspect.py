"""`bewerte` against `inspect score`, on the same synthetic samples.

inspect-ai is no dependency of this project; name the Python of an environment that has it.
"""

import argparse
import subprocess
from pathlib import Path

from tests.benchmarks.erzeuger import protokoll
from tests.benchmarks.messung import drucke, miss, programm

# Writes a log without running an evaluation: messages and output only, no events to slow it down.
ALS_LOG = """
import json, sys
from inspect_ai.log import EvalConfig, EvalDataset, EvalLog, EvalSample, EvalSpec, write_eval_log
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser, ModelOutput

proben = []
for zeile in map(json.loads, open(sys.argv[1], encoding="utf-8")):
    auftakt, frage = (nachricht["content"] for nachricht in zeile["anfrage"]["messages"])
    text = json.dumps(zeile["ist"])
    verlauf = [ChatMessageSystem(content=auftakt), ChatMessageUser(content=frage)]
    proben.append(EvalSample(
        id=zeile["fall"], epoch=1, input=frage, target=json.dumps(zeile["soll"]),
        messages=[*verlauf, ChatMessageAssistant(content=text)],
        output=ModelOutput.from_content("mockllm/model", text),
    ))
angaben = EvalSpec(
    created="2027-03-01T09:00:00+00:00", task="aufrufe", model="mockllm/model",
    dataset=EvalDataset(samples=len(proben)), config=EvalConfig(),
)
write_eval_log(EvalLog(status="success", eval=angaben, samples=proben), sys.argv[2])
"""


def main():
    leser = argparse.ArgumentParser(description=__doc__)
    leser.add_argument("ordner", type=Path)
    leser.add_argument("python", type=Path)
    optionen = leser.parse_args()
    ordner = optionen.ordner
    ordner.mkdir(parents=True, exist_ok=True)
    quelle, log = protokoll(ordner, 10_000, "alt"), ordner / "proben.eval"
    subprocess.run([optionen.python, "-c", ALS_LOG, quelle, log], check=True)
    inspect = [optionen.python.with_name("inspect"), "score", log, "--scorer", "includes"]
    befehle = {
        "bewerte": programm("analyse", "bewerte", quelle, "-o", ordner / "ziel.jsonl"),
        "inspect score": [*inspect, "--action", "overwrite", "--overwrite", "--display", "none"],
    }
    drucke("10,000 samples", miss(befehle), "bewerte")


if __name__ == "__main__":
    main()
