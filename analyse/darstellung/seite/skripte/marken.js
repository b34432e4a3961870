// The marks on steps and calls, and their addresses. A column is a round with its `name`, its
// `befund`, its `stelle` among the columns, and the `vergleiche` with each of the others.
const ABWEICHUNGEN = {
  anders: (name) => `other arguments in ${name}`,
  frueher: (name) => `earlier in ${name}`,
  spaeter: (name) => `later in ${name}`,
  ungezaehlt: (name) => `not counted in ${name}`,
  vertauscht: (name) => `another tool in ${name}`,
  allein: (name) => `not in ${name}`,
  wiederholt: (name) => `repeated, unlike in ${name}`,
  offen: () => null,
};

// "2" is step 2, "2u3" an attempt at it or a sub-agent's step, and "2a5" a call in it.
const schrittort = ({ zug, unter }) => `${zug}${unter ? `u${unter.nummer}` : ""}`;
const aufrufort = ({ schritt, aufruf }) => `${schritt.zug}a${aufruf.nummer}`;

function anOrt(knoten, ort, spalte) {
  knoten.dataset.ort = `${ort}.${spalte.stelle}`;
  return mit(knoten, { tabIndex: -1, spalte });
}

function verweis(art, text, ort, spalte) {
  const href = adresse({ runden: spalte.wahl, schritt: `${ort}.${spalte.stelle}` });
  return mit(element(art, text), { href });
}

// Marks what the address names, in one column or in all. Gives the first, of a failed round if any.
function markiereZiel(wurzel) {
  const { schritt } = zustand();
  const orte = schritt === null ? [] : [...wurzel.querySelectorAll("[data-ort]")];
  const ziele = orte.filter(({ dataset }) => `${dataset.ort}.`.startsWith(`${schritt}.`));
  for (const ziel of ziele) ziel.classList.add("ziel");
  if (orte.length && !ziele.length) {
    const satz = element("p.vorbehalte", "These rounds do not have the step that the address names.");
    wurzel.querySelector(".koepfe").before(satz);
  }
  return ziele.find((ziel) => istGescheitert(ziel.spalte.befund)) ?? ziele[0];
}

// Of a step itself, or of a call.
const fehlerVon = ({ unterschiede, name }) => (unterschiede ?? []).map((u) => ({ ...u, gerufen: name }));
const fehlerIm = (schritt) => [schritt, ...schritt.aufrufe].flatMap(fehlerVon);

function entscheidet({ zug, unter }, { entscheidend }) {
  return entscheidend?.[0] === zug && entscheidend[1] === (unter?.nummer ?? 0);
}

// The verdict rests on it, or it has a fault in a round that failed.
function istSchuld(schritt, spalte) {
  const fehlerhaft = !schritt.unter?.ersetzt && fehlerIm(schritt).length > 0;
  return entscheidet(schritt, spalte) || (fehlerhaft && istGescheitert(spalte.befund));
}

function schrittmarken(schritt, spalte) {
  const text = entscheidet(schritt, spalte) ? "decides the verdict" : "not as expected";
  const trennt = spalte.vergleiche.some((v) => v.trennung === schritt);
  return (
    spalte.mehrere && [
      marke(daten.befunde[spalte.befund].ton, istSchuld(schritt, spalte) && text),
      marke("achtung", trennt && "the calls part here"),
    ]
  );
}

// It meets an expectation, which its counterpart in a failed round does not.
function istRichtig({ aufruf, gegenstueck }, spalte, andere) {
  const erfuellt = (runde, nummer) => Boolean(runde.richtige?.includes(nummer));
  return erfuellt(spalte, aufruf) && istGescheitert(andere.befund) && !erfuellt(andere, gegenstueck);
}

// How a call differs from each of the other columns.
function abweichungenVon({ nummer }, spalte) {
  return spalte.vergleiche.flatMap(({ andere, name, aufrufe }) =>
    aufrufe
      .filter((abweichung) => abweichung.aufruf === nummer)
      .map((a) => ({ ...a, text: ABWEICHUNGEN[a.art](name), richtig: istRichtig(a, spalte, andere) })),
  );
}

function aufrufmarken(abweichungen) {
  return [
    marke("gut", abweichungen.some((a) => a.richtig) && "as expected"),
    abweichungen.map((a) => marke("achtung", a.text)),
  ];
}
