// Which rounds of an open case are its columns, and the choice among all of them.
const MAX_SPALTEN = 4;
const MAX_BENANNT = 6; // rounds whose verdict is spelled out in the choice

function erfolgsanteil(befunde) {
  return befunde.filter(istGelungen).length / befunde.filter((b) => !istUnentschieden(b)).length;
}

// A run's rounds that have most of what the filters ask for. The text weighs most.
function gesuchteRunden(fall, runden, lauf) {
  const [{ befund, werkzeug }, muster] = [zustand(), suchmuster()];
  const ruft = (schritt) => schritt.aufrufe.some((a) => a.arguments && a.name === werkzeug);
  const merkmale = [
    runden && muster && ((index) => muster.test(suchtexte(fall)[lauf][index])),
    runden && werkzeug !== null && ((n) => alleSchritte(runden[lauf][n].schritte).some(ruft)),
    befund !== null && ((index) => fall.befunde[lauf][index] === befund),
  ].filter(Boolean);
  const alle = gefilterteLaeufe().includes(lauf) ? [...fall.befunde[lauf].keys()] : [];
  const guete = (index) => merkmale.reduce((summe, hat) => 2 * summe + hat(index), 0);
  const beste = alle.reduce((bisher, index) => Math.max(bisher, guete(index)), 0);
  return { beste, indizes: alle.filter((index) => guete(index) === beste) };
}

// The round that shows best how a run differs from the others. The first wish that can be met wins.
function typischeRunde(fall, runden, lauf, andere) {
  const befunde = fall.befunde[lauf];
  const { beste, indizes } = gesuchteRunden(fall, runden, lauf);
  const wahl = beste ? indizes : [...befunde.keys()];
  const anteil = (alle, art) => alle.filter((b) => b === art).length / alle.length;
  const besser = andere.some((a) => erfolgsanteil(fall.befunde[a]) < erfolgsanteil(befunde));
  const haeufiger = (art) =>
    andere.some((a) => anteil(fall.befunde[a], art) < anteil(befunde, art));
  const formen = runden?.map((alle) => alle.map((runde) => runde.rufform));
  const einmalig = (index) =>
    formen && andere.some((a) => !formen[a].includes(formen[lauf][index]));
  const wuensche = [
    (b) => besser && istGelungen(b),
    (b) => istGescheitert(b) && haeufiger(b),
    (b, index) => !istUnentschieden(b) && einmalig(index),
    istGescheitert,
    istUnentschieden,
  ];
  return wuensche.flatMap((passt) => wahl.filter((n) => passt(befunde[n], n)))[0] ?? wahl[0];
}

const laeufeMit = (fall) => [...daten.laeufe.keys()].filter((lauf) => fall.befunde[lauf].length);

// Those of the list. Where no pair is chosen or has the case, the two worst and the best.
function typischeLaeufe(fall) {
  const gezeigte = gezeigteLaeufe().filter((lauf) => fall.befunde[lauf].length);
  if (gezeigte.length && gewaehltesPaar().neu !== undefined) return gezeigte;
  const erfolg = (lauf) => erfolgsanteil(fall.befunde[lauf]) || 0;
  const alle = laeufeMit(fall).sort((a, b) => erfolg(a) - erfolg(b));
  return [...new Set([...alle.slice(0, 2), alle.at(-1)])].sort((a, b) => a - b);
}

// They are joined by a run that meets the filters better.
function mitGesuchtem(fall, runden, laeufe) {
  const guete = (lauf) => gesuchteRunden(fall, runden, lauf).beste;
  const bester = [...laeufe, ...laeufeMit(fall)].reduce((a, b) => (guete(b) > guete(a) ? b : a));
  return [...new Set([...laeufe, bester])].sort((a, b) => a - b);
}

// A success, or else the round with the most right calls, if that has more. -1 if there is none.
function bessereRunde(fall, runden, { lauf, index }) {
  if (istGelungen(fall.befunde[lauf][index])) return -1;
  const gelungene = fall.befunde[lauf].findIndex(istGelungen);
  if (gelungene >= 0 || !runden) return gelungene;
  const richtige = runden[lauf].map((runde) => runde.richtige?.length ?? 0);
  return richtige.reduce((beste, n, i) => (n > richtige[beste < 0 ? index : beste] ? i : beste), -1);
}

// A round of each run. A run by itself shows a better round beside its failure.
function typischeWahl(fall, runden) {
  const laeufe = mitGesuchtem(fall, runden, typischeLaeufe(fall));
  const andere = (lauf) => laeufe.filter((anderer) => anderer !== lauf);
  const wahl = laeufe.map((lauf) => ({
    lauf,
    index: typischeRunde(fall, runden, lauf, andere(lauf)),
  }));
  const index = laeufeMit(fall).length === 1 ? bessereRunde(fall, runden, wahl[0]) : -1;
  return index < 0 ? wahl : [...wahl, { lauf: laeufe[0], index }];
}

const alsWahl = (spalten) => spalten.map(({ lauf, index }) => `${lauf}.${index}`).join("-");

// The columns, each as the index of a run and of its round. The address has them as "0.1-1.0".
function gewaehlteRunden(fall, runden) {
  const genannte = [...(zustand().runden ?? "").matchAll(/(\d+)\.(\d+)/g)]
    .map(([, lauf, index]) => ({ lauf: Number(lauf), index: Number(index) }))
    .filter(({ lauf, index }) => fall.befunde[lauf]?.[index]);
  return genannte.length ? genannte.slice(0, MAX_SPALTEN) : typischeWahl(fall, runden);
}

// A round takes its run's column, or if there is only one run a new one. A second click closes it.
function nachKlick(fall, gewaehlte, lauf, index) {
  const andere = gewaehlte.filter((spalte) => spalte.lauf !== lauf || spalte.index !== index);
  if (andere.length < gewaehlte.length) return andere.length ? andere : gewaehlte;
  const bleiben = laeufeMit(fall).length > 1 ? andere.filter((s) => s.lauf !== lauf) : andere;
  return [...bleiben.slice(1 - MAX_SPALTEN), { lauf, index }].sort((a, b) => a.lauf - b.lauf);
}

function rundenwahl(fall, runden, gewaehlte) {
  const knopf = (lauf, befund, index) => {
    const gezeigt = gewaehlte.some((spalte) => spalte.lauf === lauf && spalte.index === index);
    const [name, { kurz, ton }] = [
      `Round ${runden?.[lauf][index].runde ?? index}`,
      daten.befunde[befund],
    ];
    const text = `${zeichenFuer(befund)} ${name}${fall.befunde[lauf].length > MAX_BENANNT ? "" : `: ${kurz}`}`;
    if (!runden) return marke(ton, `${zeichenFuer(befund)} ${kurz}`);
    return mit(element(`a.${ton}`, text), {
      id: `runde-${lauf}-${index}`,
      href: adresse({ runden: alsWahl(nachKlick(fall, gewaehlte, lauf, index)), schritt: null }),
      title: kurz,
      ariaCurrent: gezeigt ? "true" : null,
    });
  };
  const zeile = (befunde, lauf) => [
    element("b", daten.kurznamen[lauf]),
    element(
      "div",
      befunde.length ? befunde.map((b, index) => knopf(lauf, b, index)) : stand(befunde),
    ),
  ];
  return element("div.rundenwahl", fall.befunde.map(zeile));
}
