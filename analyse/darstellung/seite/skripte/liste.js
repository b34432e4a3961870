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

const paarname = ({ alt, neu }) => `${kurzname(alt)} → ${kurzname(neu)}`;

function wechselmarken(fall) {
  const paar = gewaehltesPaar();
  const marken = paar.wechsel.filter((w) => w.faelle.has(fall.stelle)).map((w) => marke(w.ton, w.titel));
  // A series may list the cases that moved between two other runs.
  return [marken, marken[0] && daten.paare[1] && [" ", element("span.leise", paarname(paar))]];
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
    titel: laeufe.length > 1 ? `${laeufe.length} other runs` : daten.kurznamen[laeufe[0]],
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

// A chosen value that this file lacks is shown too, and finds nothing.
function fuelleAuswahl(name, werte, beschrifte, mindestens = 2) {
  const [auswahl, gewaehlt] = [feld(name), zustand()[name]];
  const optionen = werte.map((wert) => mit(element("option", beschrifte(wert)), { value: wert }));
  const fremd = gewaehlt !== null && !werte.includes(gewaehlt);
  if (fremd) optionen.push(mit(element("option", gewaehlt), { value: gewaehlt }));
  auswahl.replaceChildren(mit(element("option", "Any"), { value: "" }), ...optionen);
  auswahl.selectedIndex = optionen.findIndex(({ value }) => value === gewaehlt) + 1;
  auswahl.parentElement.hidden = gewaehlt === null && werte.length < mindestens;
}

const [vorhandeneBefunde, gerufene, erwartete] = ["befunde", "gerufene", "erwartete"].map((art) =>
  [...new Set(faelle.flatMap((fall) => fall[art].flat()))].sort(),
);

function zeigeFilter() {
  const anzahlen = new Map(gewaehltesPaar().wechsel.map((w) => [w.titel, zahl(w.faelle.size)]));
  const befunde = Object.keys(daten.befunde).filter((befund) => vorhandeneBefunde.includes(befund));
  fuelleAuswahl("wechsel", [...anzahlen.keys()], (titel) => `${titel} (${anzahlen.get(titel)})`);
  fuelleAuswahl("stufe", daten.stufen, (stufe) => stufe || "(none)");
  fuelleAuswahl("befund", befunde, (befund) => `${daten.befunde[befund].kurz} (${befund})`);
  fuelleAuswahl("lauf", daten.laeufe, kurzname);
  fuelleAuswahl("werkzeug", gerufene, String, 1);
  fuelleAuswahl("erwartet", erwartete, String, 1);
  const jetzt = zustand();
  if (feld("suche").value !== (jetzt.suche ?? "")) feld("suche").value = jetzt.suche ?? "";
  feld("gruppe").replaceChildren(element("span", jetzt.gruppe));
  feld("gruppe").hidden = jetzt.gruppe === null;
  feld("alle").hidden = FILTER.every((name) => jetzt[name] === null);
  feld("alle").href = adresse(Object.fromEntries([...FILTER, "zeilen"].map((n) => [n, null])));
}

const gezeigteZeilen = () => Math.max(Number(zustand().zeilen) || 0, SEITE);

function zeigeListe(treffer) {
  const [spalten, paar] = [listenspalten(), gewaehltesPaar()];
  const letzte = paar.neu === undefined ? "Outcome" : daten.paare[1] ? paarname(paar) : "Change";
  const koepfe = ["Case", ...spalten.map((s) => s.titel), letzte].map((text) => element("th", text));
  const zeilen = treffer.slice(0, gezeigteZeilen()).map((fall) => fallzeile(fall, spalten));
  feld("tabelle").tHead.replaceChildren(element("tr", koepfe));
  feld("tabelle").tBodies[0].replaceWith(element("tbody", zeilen));
  feld("anzahl").textContent = `${zahl(treffer.length)} of ${zahl(faelle.length)} cases`;
  feld("mehr").hidden = zeilen.length === treffer.length;
  feld("mehr").textContent = `Show more (${zahl(treffer.length - zeilen.length)} left)`;
}
