// The cross-table, the agreement and the profiles. Their texts and colours come finished from Python.

import { findings } from "./data.js";
import { button, byId, element, swatch } from "./elements.js";
import { selectWhere, Tally } from "./selection.js";

let showShares = () => {};
let isInSight = false;

export const countInTables = (changed) => showShares(changed);

new IntersectionObserver((sightings) => {
  isInSight = sightings.at(-1).isIntersecting;
  showShares([]);
}).observe(byId("crosstab"));

// `contentOf(text, i, j)` fills the cell in the i-th row and the j-th column of figures. Headings are at -1.
function tableOf({ title, note, headings, words, rows }, contentOf) {
  function cellOf([text, fill, ink], i, j) {
    const cell = element(i < 0 || j < 0 ? "th" : "td", words[j + 1] ? "words" : "", contentOf(text, i, j) ?? text);
    if (fill) Object.assign(cell.style, { background: fill, color: ink });
    return cell;
  }
  const lineOf = (cells, i) => element("tr", "", ...cells.map((cell, column) => cellOf(cell, i, column - 1)));
  const headingCells = headings.map((text) => [text]);
  const head = element("thead", "", lineOf(headingCells, -1));
  const table = element("table", "", head, element("tbody", "", ...rows.map(lineOf)));
  return element("div", "", element("h3", "", title), element("div", "scroller", table), element("p", "note", note));
}

// The heading that selects a cluster, where the row or column stands for one.
function clusterHeading({ down, across }, origin, target, text, i, j) {
  if (i >= 0 && j >= 0) return null;
  const { codes, entries } = i < 0 ? target : origin;
  const code = i < 0 ? across[j] : down[i];
  if (!entries[code]) return null;
  return button((event) => selectWhere((row) => codes[row] === code, event), swatch(entries[code].colour), text);
}

function crossTable(table, origin, target) {
  const columns = table.across.length;
  const elsewhere = table.down.length * columns;
  const rowOf = origin.entries.map((_, code) => table.down.indexOf(code));
  const columnOf = target.entries.map((_, code) => table.across.indexOf(code));
  const cells = origin.codes.map((code, row) => {
    const j = columnOf[target.codes[row]];
    return rowOf[code] < 0 || j < 0 ? elsewhere : rowOf[code] * columns + j;
  });
  const tally = new Tally(cells, elsewhere + 1);
  const bars = [];
  const made = tableOf(table, (text, i, j) => {
    if (i < 0 || j < 0) return clusterHeading(table, origin, target, text, i, j);
    const cell = i * columns + j;
    if (j >= columns || cell >= elsewhere || !tally.rows[cell]) return null;
    const bar = element("span", "share");
    bars.push({ cell, bar, share: 0 });
    return button((event) => selectWhere((row) => cells[row] === cell, event), text, bar);
  });
  showShares = (changed) => {
    tally.follow(changed);
    if (!isInSight) return;
    for (const shown of bars) {
      const share = tally.selectedAmounts[shown.cell] / tally.amounts[shown.cell];
      if (share !== shown.share) shown.bar.style.transform = `scaleX(${share})`;
      shown.share = share;
    }
  };
  showShares([]);
  return made;
}

function profileOf(place) {
  const indicator = findings.indicators[place];
  const tables = findings.profiles[place].map((table) =>
    tableOf(table, (...cell) => clusterHeading(table, indicator, indicator, ...cell)),
  );
  return element("div", "", ...tables);
}

// `mapped` are the places among the indicators of those on the maps.
export function showTables(mapped) {
  byId("profiles").replaceChildren(...[...new Set(mapped)].map(profileOf));
  if (!findings.agreement) return;
  const [a, b] = mapped;
  const origin = findings.indicators[a];
  const target = findings.indicators[b];
  if (a === b) {
    showShares = () => {};
    for (const id of ["crosstab", "agreement"]) {
      byId(id).replaceChildren(element("p", "note", "Choose two different indicators for the maps."));
    }
    return;
  }
  byId("crosstab").replaceChildren(crossTable(findings.crosstabs[a][b], origin, target));
  byId("agreement").replaceChildren(
    element("h3", "", `${origin.name} and ${target.name}`),
    ...findings.agreement.lines[a][b].map((line) => element("p", "", line)),
  );
}

export function showPairs(mapPair) {
  const { tables, pairs, readings } = findings.agreement;
  byId("readings").replaceChildren(...readings.map((line) => element("p", "note", line)));
  const pairHeading = (text, i, j) => (i >= 0 && j < 0 ? button(() => mapPair(pairs[i]), text) : null);
  byId("pairs").replaceChildren(...tables.map((table) => tableOf(table, pairHeading)));
}
