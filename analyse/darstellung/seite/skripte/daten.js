// The report's data, as `daten.py` wrote it.
const feld = (id) => document.getElementById(id);
const daten = JSON.parse(feld("verzeichnis").textContent);
const gruppen = new Map(daten.gruppen);
const faelle = daten.faelle.map((fall, stelle) => ({ ...fall, stelle }));
const jeId = new Map(faelle.map((fall) => [fall.id, fall]));
for (const wechsel of daten.paare.flatMap((paar) => paar.wechsel)) {
  wechsel.faelle = new Set(wechsel.faelle);
}

let aktenzeilen;

// Per run, the case's rounds; null if they were left out.
function rundenVon(fall) {
  aktenzeilen ??= feld("akten").textContent.split("\n");
  return JSON.parse(aktenzeilen[fall.stelle] || "null");
}

// Equal for the calls of a case that count as equal.
function aufrufform({ name, argumente = [] }) {
  const verglichene = argumente.filter((argument) => "form" in argument);
  return JSON.stringify([name, verglichene.map((a) => `${a.name}=${a.form}`).sort()]);
}

const zahl = (anzahl) => anzahl.toLocaleString("en-US");
const istGelungen = (befund) => befund === "gelungen";
const istGescheitert = (befund) => daten.befunde[befund].ton === "schlecht";
