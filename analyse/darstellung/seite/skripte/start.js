// From events to the address, and from the address to the page.
const fenster = feld("fall");
const gezeigt = { liste: undefined, treffer: [], fall: null };

function zeigePaar() {
  const nummer = daten.paare.indexOf(gewaehltesPaar());
  document.querySelectorAll(".paar").forEach((paar, n) => (paar.hidden = n !== nummer));
  if (feld("paar")) feld("paar").selectedIndex = nummer;
}

// The keyboard's place survives the new content, and goes back to the case's row at the end.
function zeigeFall(id) {
  const [davor, fokus] = [gezeigt.fall, document.activeElement?.id];
  gezeigt.fall = id;
  if (id === null) {
    if (davor === null) return;
    fenster.close();
    fenster.replaceChildren();
    document.querySelector(`[data-stelle="${jeId.get(davor)?.stelle}"] a`)?.focus();
    return;
  }
  fenster.replaceChildren(element("div", fallinhalt(id, gezeigt.treffer)));
  if (!fenster.open) fenster.showModal();
  const bisheriges = davor !== null && fokus && feld(fokus);
  (bisheriges?.href ? bisheriges : feld("falltitel")).focus();
  if (id !== davor) fenster.scrollTop = 0;
}

function zeige() {
  const liste = adresse({ fall: null, runden: null });
  if (liste !== gezeigt.liste) {
    Object.assign(gezeigt, { liste, treffer: gefilterte() });
    zeigePaar();
    zeigeFilter();
    zeigeListe(gezeigt.treffer);
  }
  zeigeFall(zustand().fall);
}

function gehe(ziel, ersetze = false) {
  if (ziel !== (location.hash || "#"))
    history[ersetze ? "replaceState" : "pushState"](null, "", ziel);
  zeige();
}

function springeZurListe() {
  feld("liste").scrollIntoView();
  feld("listentitel").focus({ preventScroll: true });
}

// A link that names no comparison keeps the one that was chosen.
function imSelbenPaar(ziel) {
  const { paar } = zustand();
  const nenntPaar = new URLSearchParams(ziel.slice(1)).has("paar");
  return paar === null || nenntPaar ? ziel : `${ziel}&${new URLSearchParams({ paar })}`;
}

document.addEventListener("click", (klick) => {
  const verweis = klick.target.closest("a[href]");
  if (!verweis || klick.ctrlKey || klick.metaKey || klick.shiftKey) return;
  klick.preventDefault();
  const ausDerUebersicht = !verweis.closest("#liste, dialog");
  gehe(imSelbenPaar(verweis.getAttribute("href")));
  if ((ausDerUebersicht && !fenster.open) || verweis.id === "alle") springeZurListe();
});

feld("filter").addEventListener("input", ({ target }) => {
  const leer = target.id === "suche" ? !target.value : !target.selectedIndex;
  // A word is one step back, not one for each letter.
  const tipptWeiter = target.id === "suche" && zustand().suche !== null && !leer;
  gehe(adresse({ [target.id]: leer ? null : target.value, zeilen: null }), tipptWeiter);
});

feld("paar")?.addEventListener("input", ({ target }) => {
  gehe(adresse({ paar: daten.paare[target.selectedIndex].neu, gruppe: null, zeilen: null }));
});

feld("mehr").addEventListener("click", () => {
  const bisher = gezeigteZeilen();
  gehe(adresse({ zeilen: bisher + SEITE }), true);
  feld("tabelle").tBodies[0].rows[bisher].querySelector("a").focus();
});

// Escape closes the window by itself, and the address follows.
fenster.addEventListener("close", () => {
  if (!fenster.open && zustand().fall !== null) gehe(adresse({ fall: null, runden: null }));
});
fenster.addEventListener("keydown", ({ key, altKey, ctrlKey, metaKey, shiftKey }) => {
  const knopf = { ArrowLeft: "voriger", ArrowRight: "naechster" }[key];
  if (knopf && !(altKey || ctrlKey || metaKey || shiftKey)) feld(knopf).click();
});

addEventListener("popstate", zeige);
zeige();
if (location.hash.startsWith("#faelle") || FILTER.some((name) => zustand()[name] !== null))
  springeZurListe();
