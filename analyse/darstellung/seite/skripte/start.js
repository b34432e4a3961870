// From events to the address, and from the address to the page.
const fenster = feld("fall");
const gezeigt = { liste: undefined, treffer: [], fall: null, herkunft: null };

function zeigePaar() {
  const nummer = daten.paare.indexOf(gewaehltesPaar());
  document.querySelectorAll(".paar").forEach((paar, n) => (paar.hidden = n !== nummer));
  if (feld("paar")) feld("paar").selectedIndex = nummer;
}

// The reader is back at the link in the summary, or at the row of the case that was read last.
function kehreZurueck(id) {
  fenster.close();
  fenster.replaceChildren();
  const zeile = document.querySelector(`[data-stelle="${jeId.get(id)?.stelle}"] a`);
  const ort = gezeigt.herkunft ?? zeile;
  gezeigt.herkunft = null;
  ort?.focus({ preventScroll: true });
  // Only after this event does the browser scroll to where the page was.
  setTimeout(() => document.activeElement === ort && ort.scrollIntoView({ block: "nearest" }));
}

// The keyboard's place survives the new content.
function zeigeFall(id) {
  const [davor, fokus] = [gezeigt.fall, document.activeElement?.id];
  gezeigt.fall = id;
  if (id === null) return davor !== null && kehreZurueck(davor);
  fenster.replaceChildren(element("div", fallinhalt(id, gezeigt.treffer)));
  if (!fenster.open) fenster.showModal();
  const bisheriges = davor !== null && fokus && feld(fokus);
  (bisheriges?.href ? bisheriges : feld("falltitel")).focus();
  const [treffer, ziel] = [markiereTreffer(fenster), markiereZiel(fenster)];
  if (ziel) {
    ziel.focus({ preventScroll: true });
    ziel.scrollIntoView();
  } else if (id !== davor) {
    fenster.scrollTop = 0;
    const verdeckt = treffer?.getBoundingClientRect().bottom > innerHeight - 40;
    if (verdeckt) treffer.scrollIntoView({ block: "center" });
  }
}

function zeige() {
  const liste = falladresse(null);
  if (liste !== gezeigt.liste) {
    Object.assign(gezeigt, { liste, treffer: gefilterte() });
    zeigePaar();
    zeigeFilter();
    zeigeListe(gezeigt.treffer);
  }
  zeigeFall(zustand().fall);
}

function gehe(ziel, ersetze = false) {
  if (ersetze) history.replaceState(history.state, "", ziel);
  else if (ziel !== (location.hash || "#")) history.pushState({ vonHier: true }, "", ziel);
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
  const geklickt = klick.target.closest("a[href]");
  if (!geklickt || klick.ctrlKey || klick.metaKey || klick.shiftKey) return;
  klick.preventDefault();
  const ziel = imSelbenPaar(geklickt.getAttribute("href"));
  if (geklickt.id === "schliessen") return fenster.close();
  if (fenster.open) return gehe(ziel, true);
  const ausDerUebersicht = !geklickt.closest("#liste");
  gezeigt.herkunft = ausDerUebersicht ? geklickt : null;
  gehe(ziel);
  if ((ausDerUebersicht && !fenster.open) || geklickt.id === "alle") springeZurListe();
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

// An open case is one entry of the history, and closing it takes that back. One that a link from
// outside has opened has no list to go back to.
fenster.addEventListener("close", () => {
  if (fenster.open || zustand().fall === null) return;
  if (history.state?.vonHier) history.back();
  else gehe(falladresse(null), true);
});
fenster.addEventListener("keydown", ({ key, altKey, ctrlKey, metaKey, shiftKey }) => {
  const knopf = { ArrowLeft: "voriger", ArrowRight: "naechster" }[key];
  if (knopf && !(altKey || ctrlKey || metaKey || shiftKey)) feld(knopf).click();
});

addEventListener("popstate", zeige);
zeige();
if (location.hash.startsWith("#faelle") || FILTER.some((name) => zustand()[name] !== null))
  springeZurListe();
