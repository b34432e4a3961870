"use strict";
// Data reaches the page through textContent alone, and only a page of rows exists at a time.
const SEITE = 100;
const feld = (id) => document.getElementById(id);
const faelle = JSON.parse(feld("daten").textContent);
const namen = [...document.querySelectorAll("th.lauf")].map((kopf) => kopf.textContent);
const koerper = feld("tabelle").tBodies[0];
const merkmale = {
  stufe: (fall) => [fall.stufe],
  befund: (fall) => fall.laeufe.filter(Boolean).map(([befund]) => befund),
  wechsel: (fall) => fall.wechsel,
};
let treffer = faelle;
let gezeigt = 0;

function element(eltern, name, text = "", klasse = "") {
  return eltern.appendChild(
    Object.assign(document.createElement(name), { textContent: text, className: klasse }),
  );
}

function klappe(reihe, fall) {
  const offen = reihe.getAttribute("aria-expanded") === "true";
  reihe.setAttribute("aria-expanded", !offen);
  if (offen) return reihe.nextSibling.remove();
  const zelle = koerper.insertRow(reihe.sectionRowIndex + 1).insertCell();
  zelle.colSpan = reihe.cells.length;
  const seiten = element(zelle, "div", "", "seiten");
  fall.laeufe.forEach((lauf, nummer) => {
    const seite = element(seiten, "div");
    element(seite, "h3", `${namen[nummer]}: ${lauf ? lauf[0] : "not in this run"}`);
    if (lauf && !lauf[2]) element(seite, "p", "Left out for size; --alle includes it.", "leise");
    for (const [titel, text] of lauf?.[2] ?? []) {
      element(seite, "h4", titel);
      element(seite, "pre", text);
    }
  });
}

function zeigeMehr() {
  for (const fall of treffer.slice(gezeigt, (gezeigt += SEITE))) {
    const reihe = element(koerper, "tr", "", "fall");
    element(reihe, "td", fall.fall);
    element(reihe, "td", fall.stufe);
    for (const [befund, stand] of fall.laeufe.map((lauf) => lauf ?? ["-", "-"])) {
      const ton = { gelungen: "gut", ohne_soll: "", "-": "" }[befund] ?? "schlecht";
      element(reihe, "td", stand, ton);
    }
    element(reihe, "td", fall.wechsel.join(", "));
    reihe.tabIndex = 0;
    reihe.onclick = () => klappe(reihe, fall);
    reihe.onkeydown = (taste) => taste.key === "Enter" && klappe(reihe, fall);
  }
  feld("mehr").hidden = gezeigt >= treffer.length;
}

function suchtext(fall) {
  const texte = fall.laeufe.flatMap((lauf) => lauf?.[2] ?? []).map(([, text]) => text);
  return (fall.suchtext ??= [fall.fall, ...texte].join("\n").toLowerCase());
}

function filtere() {
  const suche = feld("suche").value.toLowerCase();
  const gewaehlt = Object.keys(merkmale).filter((id) => feld(id).value);
  treffer = faelle.filter(
    (fall) =>
      gewaehlt.every((id) => merkmale[id](fall).includes(feld(id).value)) &&
      (!suche || suchtext(fall).includes(suche)),
  );
  feld("anzahl").textContent = `${treffer.length} of ${faelle.length} cases; click one to open it`;
  koerper.replaceChildren();
  gezeigt = 0;
  zeigeMehr();
}

for (const [id, werteVon] of Object.entries(merkmale)) {
  const werte = [...new Set(faelle.flatMap(werteVon))].filter(Boolean).sort();
  for (const wert of werte) element(feld(id), "option", wert).value = wert;
  feld(id).hidden = !werte.length;
}
feld("filter").oninput = filtere;
feld("mehr").onclick = zeigeMehr;
filtere();
