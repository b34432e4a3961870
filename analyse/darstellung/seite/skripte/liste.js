// The filters and the list of cases. Only a page of rows exists at a time.
const SEITE = 100;
const MAX_PUNKTE = 8;

function bedingungen({ wechsel, stufe, befund, lauf, werkzeug, erwartet, gruppe }) {
  const imWechsel = gewaehltesPaar().wechsel.find(({ titel }) => titel === wechsel)?.faelle;
  const inGruppe = new Set(gruppen.get(gruppe));
  const [bezug, laeufe, muster] = [bezugslauf(), gefilterteLaeufe(), suchmuster()];
  const imLauf = (jeLauf) => laeufe.flatMap((nummer) => jeLauf[nummer] ?? []);
  const texte = (fall) => [fall.id, fall.name, ...imLauf(suchtexte(fall))];
  return [
    wechsel !== null && ((fall) => imWechsel?.has(fall.stelle)),
    gruppe !== null && ((fall) => inGruppe.has(fall.stelle)),
    stufe !== null && ((fall) => stufeVon(fall, bezug) === stufe),
    lauf !== null && ((fall) => imLauf(fall.befunde).length),
    befund !== null && ((fall) => imLauf(fall.befunde).includes(befund)),
    werkzeug !== null && ((fall) => imLauf(fall.gerufene).includes(werkzeug)),
    erwartet !== null && ((fall) => imLauf(fall.erwartete).includes(erwartet)),
    muster && ((fall) => texte(fall).some((text) => muster.test(text))),
  ].filter(Boolean);
}

const wechselVon = (fall, paar) => paar.wechsel.filter((w) => w.faelle.has(fall.stelle));

// The worse cases come first.
function gefilterte() {
  const paar = gewaehltesPaar();
  const alle = bedingungen(zustand());
  const rang = (fall) => {
    const erster = paar.wechsel.findIndex((w) => w.faelle.has(fall.stelle));
    return erster < 0 ? paar.wechsel.length : erster;
  };
  return faelle
    .filter((fall) => alle.every((gilt) => gilt(fall)))
    .map((fall) => ({ fall, rang: rang(fall) }))
    .sort((a, b) => a.rang - b.rang)
    .map(({ fall }) => fall);
}

function wechselmarken(fall) {
  const paar = gewaehltesPaar();
  const marken = wechselVon(fall, paar).map((w) => [element(`span.marke.${w.ton}`, w.titel), " "]);
  // A series may list the cases that moved between two other runs.
  const mitPaar = marken.length > 0 && daten.paare.length > 1;
  return [marken, mitPaar && element("span.leise", `${paar.alt} → ${paar.neu}`)];
}

// A mark per round, and each verdict by name, so that no failed request hides behind a success.
function stand(befunde) {
  if (!befunde.length) return element("span.leise", "not in this run");
  const punkte = befunde.length > MAX_PUNKTE ? [] : befunde;
  const arten = [...new Set(befunde)];
  const anzahl = (art) => `${zahl(befunde.filter((befund) => befund === art).length)} × `;
  return [
    punkte.map((b) => element(`span.punkt.${daten.befunde[b].ton}`, zeichenFuer(b))),
    " ",
    arten.map((art, n) => [n && ", ", !punkte.length && anzahl(art), befundtext(art)]),
  ];
}

// A column per run that is shown, and one for all others together.
function listenspalten() {
  const gezeigte = gezeigteLaeufe();
  const uebrige = [...daten.laeufe.keys()].filter((lauf) => !gezeigte.includes(lauf));
  const spalte = (laeufe) => ({
    titel: laeufe.length > 1 ? `${laeufe.length} other runs` : daten.laeufe[laeufe[0]],
    laeufe,
  });
  return [...gezeigte.map((lauf) => [lauf]), uebrige].filter((l) => l.length).map(spalte);
}

function fallzeile(fall, spalten) {
  const verweis = mit(element("a", fall.name), { href: falladresse(fall.id) });
  const frage = gespraecheVon(fall).runden?.flat()[0]?.schritte[0].fragen?.at(-1);
  const mitFrage = frage && fall.name === fall.id;
  const zeile = element(
    "tr.fall",
    element(
      "td",
      verweis,
      " ",
      element("span.leise", stufeVon(fall, bezugslauf())),
      mitFrage && element("p.frage.leise", frage),
    ),
    spalten.map(({ titel, laeufe }) =>
      element(
        "td",
        element("span.laufname", `${titel}: `),
        stand(laeufe.flatMap((lauf) => fall.befunde[lauf])),
      ),
    ),
    element("td", wechselmarken(fall)),
  );
  zeile.dataset.stelle = fall.stelle;
  return zeile;
}

// `werte` maps each value to its label. One that this file lacks is shown too, and finds nothing.
function fuelleAuswahl(name, werte, mindestens = 2) {
  const [auswahl, gewaehlt] = [feld(name), zustand()[name]];
  if (gewaehlt !== null && !werte.has(gewaehlt)) werte.set(gewaehlt, gewaehlt);
  const optionen = [...werte].map(([wert, text]) => mit(element("option", text), { value: wert }));
  auswahl.replaceChildren(mit(element("option", "Any"), { value: "" }), ...optionen);
  auswahl.selectedIndex = [...werte.keys()].indexOf(gewaehlt) + 1;
  auswahl.parentElement.hidden = gewaehlt === null && werte.size < mindestens;
}

const vorhandeneBefunde = new Set(faelle.flatMap((fall) => fall.befunde.flat()));
const [gerufene, erwartete] = ["gerufene", "erwartete"].map((art) =>
  [...new Set(faelle.flatMap((fall) => fall[art].flat()))].sort(),
);

function zeigeFilter() {
  const beschriftet = (werte, text) => new Map(werte.map((wert) => [wert, text(wert)]));
  const wechsel = gewaehltesPaar().wechsel.map((w) => [
    w.titel,
    `${w.titel} (${zahl(w.faelle.size)})`,
  ]);
  const befunde = Object.keys(daten.befunde).filter((befund) => vorhandeneBefunde.has(befund));
  fuelleAuswahl("wechsel", new Map(wechsel));
  fuelleAuswahl(
    "stufe",
    beschriftet(daten.stufen, (stufe) => stufe || "(none)"),
  );
  fuelleAuswahl(
    "befund",
    beschriftet(befunde, (b) => `${daten.befunde[b].kurz} (${b})`),
  );
  fuelleAuswahl("lauf", beschriftet(daten.laeufe, String));
  fuelleAuswahl("werkzeug", beschriftet(gerufene, String), 1);
  fuelleAuswahl("erwartet", beschriftet(erwartete, String), 1);
  const jetzt = zustand();
  if (feld("suche").value !== (jetzt.suche ?? "")) feld("suche").value = jetzt.suche ?? "";
  feld("gruppe").replaceChildren(element("span", jetzt.gruppe));
  feld("gruppe").hidden = jetzt.gruppe === null;
  feld("alle").hidden = FILTER.every((name) => jetzt[name] === null);
  feld("alle").href = adresse(Object.fromEntries([...FILTER, "zeilen"].map((n) => [n, null])));
}

const gezeigteZeilen = () => Math.max(Number(zustand().zeilen) || 0, SEITE);

function zeigeListe(treffer) {
  const [spalten, { alt, neu }] = [listenspalten(), gewaehltesPaar()];
  const letzte = neu === undefined ? "Outcome" : daten.paare[1] ? `${alt} → ${neu}` : "Change";
  const titel = ["Case", ...spalten.map((spalte) => spalte.titel), letzte];
  const zeilen = treffer.slice(0, gezeigteZeilen()).map((fall) => fallzeile(fall, spalten));
  feld("tabelle").tHead.replaceChildren(
    element(
      "tr",
      titel.map((text) => element("th", text)),
    ),
  );
  feld("tabelle").tBodies[0].replaceWith(element("tbody", zeilen));
  feld("anzahl").textContent = `${zahl(treffer.length)} of ${zahl(faelle.length)} cases`;
  feld("mehr").hidden = zeilen.length === treffer.length;
  feld("mehr").textContent = `Show more (${zahl(treffer.length - zeilen.length)} left)`;
}
