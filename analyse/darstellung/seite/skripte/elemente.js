// Building elements. Data becomes text nodes here and nowhere else, so it is never markup.
const UNSICHTBAR = new RegExp(daten.unsichtbar, "gu");
const ZEICHEN = { gut: "✓", schlecht: "✗", achtung: "!", leise: "–" };

function ausgeschrieben(zeichen) {
  return `\\u${zeichen.codePointAt(0).toString(16).padStart(4, "0")}`;
}

// `art` is a tag with its classes, as in "p.leise". Absent children are skipped.
function element(art, ...kinder) {
  const [tag, ...klassen] = art.split(".");
  const neues = document.createElement(tag);
  neues.classList.add(...klassen.filter(Boolean));
  for (const kind of kinder.flat(Infinity).filter(Boolean)) {
    neues.append(kind instanceof Node ? kind : String(kind).replace(UNSICHTBAR, ausgeschrieben));
  }
  return neues;
}

const mit = (knoten, eigenschaften) => Object.assign(knoten, eigenschaften);
const marke = (ton, text) => text && [" ", element(`span.marke.${ton}`, text)];

function befundtext(befund) {
  const { kurz, satz, ton } = daten.befunde[befund];
  return mit(element(`span.${ton}`, kurz), { title: `${befund}: ${satz}` });
}

const zeichenFuer = (befund) => ZEICHEN[daten.befunde[befund].ton];

function gefaltet(titel, ...inhalt) {
  return element("details", element("summary", titel), inhalt);
}
