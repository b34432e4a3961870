// Conversations side by side. Each is a list of parts: messages of the user, and steps.
const MAX_UNERREICHT = 20;

function teileVon(runde) {
  const teile = runde.zuege.flatMap((zug) => [
    ...(zug.fragen ?? []).map((frage) => ({ frage })),
    { nummer: zug.zug, zug, runde },
  ]);
  for (let n = 1; n <= Math.min(runde.unerreicht ?? 0, MAX_UNERREICHT); n++) {
    const weitere = n === MAX_UNERREICHT ? runde.unerreicht - n : 0;
    teile.push({ nummer: runde.zuege.at(-1).zug + n, runde, weitere });
  }
  return teile;
}

// How much speaks for one row. Steps that were planned one by one go by their number alone.
function aehnlichkeit(a, b) {
  if ("frage" in a !== "frage" in b) return -Infinity;
  if ("frage" in a) return a.frage === b.frage ? 8 : 2;
  if (a.runde.je_zug && b.runde.je_zug) return a.nummer === b.nummer ? 20 : -Infinity;
  let beste = 1;
  for (const x of a.zug?.aufrufe ?? []) {
    for (const y of (b.zug?.aufrufe ?? []).filter(({ name }) => name === x.name)) {
      const gleich = aufrufform(x) === aufrufform(y);
      beste = Math.max(beste, 3 + gleich + 2 * !(x.beiseite || y.beiseite));
    }
  }
  return beste;
}

// Adds a column to the rows, with the most similarity in all. Of equal ways it takes the one that
// pairs soonest, so that parts move apart only for a reason.
function fuegeHinzu(reihen, teile, spalte) {
  const paarwert = (r, t) =>
    Math.max(...reihen[r].filter(Boolean).map((a) => aehnlichkeit(a, teile[t])));
  const beste = Array.from({ length: reihen.length + 1 }, () => new Float32Array(teile.length + 1));
  for (let r = reihen.length - 1; r >= 0; r--) {
    for (let t = teile.length - 1; t >= 0; t--) {
      beste[r][t] = Math.max(
        beste[r + 1][t + 1] + paarwert(r, t),
        beste[r + 1][t],
        beste[r][t + 1],
      );
    }
  }
  const neue = [];
  for (let r = 0, t = 0; r < reihen.length || t < teile.length;) {
    const beide = r < reihen.length && t < teile.length;
    if (beide && beste[r][t] === beste[r + 1][t + 1] + paarwert(r, t)) {
      neue.push([...reihen[r++], teile[t++]]);
    } else if (r < reihen.length && beste[r][t] === beste[r + 1][t]) {
      neue.push([...reihen[r++], null]);
    } else {
      neue.push([...Array(spalte).fill(null), teile[t++]]);
    }
  }
  return neue;
}

const istZugreihe = (reihe) => reihe.some((teil) => teil && "nummer" in teil);

function istVersetzt(reihe) {
  return new Set(reihe.filter((teil) => teil?.zug).map((teil) => teil.nummer)).size > 1;
}

// Rows with a part, or null, for each round. Where another goes on, a round's end is a part too.
function ausgerichtet(runden) {
  const reihen = runden.map(teileVon).reduce(fuegeHinzu, []);
  runden.forEach((runde, spalte) => {
    const letzte = reihen.findLastIndex((reihe) => reihe[spalte]);
    const danach = reihen.slice(letzte + 1).find((reihe) => reihe.some((teil) => teil?.zug));
    if (danach) danach[spalte] = { nummer: runde.zuege.at(-1).zug, ende: true };
  });
  return reihen;
}
