// All that the page shows follows from its address, so a link, a reload and Back agree.
const FILTER = ["wechsel", "stufe", "befund", "lauf", "werkzeug", "erwartet", "suche", "gruppe"];
// `zeilen` is the length of the list. The open case shows its `runden`, and leads to its `schritt`.
const NAMEN = ["paar", ...FILTER, "zeilen", "fall", "runden", "schritt"];

function zustand() {
  const angaben = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(NAMEN.map((name) => [name, angaben.get(name)]));
}

// The present address with these changes; null removes a name.
function adresse(aenderungen) {
  const gesetzte = Object.entries({ ...zustand(), ...aenderungen }).filter(([, w]) => w !== null);
  return `#${new URLSearchParams(gesetzte)}`;
}

// That of a case as it first opens, or with null, that of the list behind it.
const falladresse = (fall) => adresse({ fall, runden: null, schritt: null });

// The indices of the runs that the filters look at.
function gefilterteLaeufe() {
  const { lauf } = zustand();
  return [...daten.laeufe.keys()].filter((n) => lauf === null || daten.laeufe[n] === lauf);
}

// The comparison that is shown goes by its new run, and is the last unless another is named.
function gewaehltesPaar() {
  const { paar } = zustand();
  return daten.paare.find(({ neu }) => neu === paar) ?? daten.paare.at(-1);
}

// The index of the run that the list is about, or -1.
const bezugslauf = () => daten.laeufe.indexOf(zustand().lauf ?? gewaehltesPaar().neu);

// Runs may have a case in different stages.
const stufeVon = (fall, lauf) => fall.stufen[lauf] ?? fall.stufen.findLast((s) => s !== null);

// The indices of the runs that are shown side by side: all, if they fit.
function gezeigteLaeufe() {
  const { alt, neu } = gewaehltesPaar();
  const genannte = neu === undefined ? daten.laeufe.slice(0, 3) : [alt, neu];
  const namen = daten.laeufe.length <= 3 ? daten.laeufe : [...genannte, zustand().lauf];
  return [...daten.laeufe.keys()].filter((lauf) => namen.includes(daten.laeufe[lauf]));
}
