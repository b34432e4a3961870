// The report's data, as `daten.py` wrote it.
const feld = (id) => document.getElementById(id);
const daten = JSON.parse(feld("verzeichnis").textContent);
const gruppen = new Map(daten.gruppen);
const faelle = daten.faelle.map((fall, stelle) => ({ ...fall, stelle }));
const jeId = new Map(faelle.map((fall) => [fall.id, fall]));
for (const wechsel of daten.paare.flatMap((paar) => paar.wechsel)) {
  wechsel.faelle = new Set(wechsel.faelle);
}

let gespraechszeilen;

// The case's rounds per run, and their alignments; neither if they were left out.
function gespraecheVon(fall) {
  gespraechszeilen ??= feld("gespraeche").textContent.split("\n");
  return JSON.parse(gespraechszeilen[fall.stelle] || "{}");
}

// With those of sub-agents.
function alleSchritte(schritte = []) {
  return schritte.flatMap((s) => [s, ...s.aufrufe.flatMap((a) => alleSchritte(a.unteragent))]);
}

const kurzname = (name) => daten.kurznamen[daten.laeufe.indexOf(name)];
const zahl = (anzahl) => anzahl.toLocaleString("en-US");
const istGelungen = (befund) => befund === "gelungen";
const istUnentschieden = (befund) => ["anfragefehler", "unfertig"].includes(befund);
const istGescheitert = (befund) => daten.befunde[befund].ton === "schlecht";
