// Naming a place, and finding one by its name.

import { trace } from "./context.js";
import { boxOf, contains, contextLayers, fields, findings, shapes } from "./data.js";
import { button, byId, element, swatch } from "./elements.js";
import { NO_ROW } from "./raster.js";
import { selectWhere, written } from "./selection.js";
import { view } from "./view.js";

const MOST_MATCHES = 8;
const fieldLine = ({ name, texts }, row) => `${name}: ${texts[row] || "no value"}`;

function placeName(row) {
  const [naming] = fields;
  if (!naming) return `Place ${written(row + 1)}`;
  return (naming.is_text && naming.texts[row]) || fieldLine(naming, row);
}

// Its name, the context's areas at the grid's (x, y), its clusters and its other fields.
function placeLines(row, x, y) {
  const areas = contextLayers.flatMap((layer) =>
    layer.labels.filter((label, area) => label && contains(layer.shapes, area, x, y)).map((label) => [`In ${label}`]),
  );
  const clusters = findings.indicators.map(({ name, codes, entries }) => {
    const { colour, text } = entries[codes[row]];
    return [swatch(colour), `${name}: ${text}`];
  });
  const lines = [[placeName(row)], ...areas, ...clusters, ...fields.slice(1).map((field) => [fieldLine(field, row)])];
  return lines.map((parts) => element("div", "", ...parts));
}

// Outline a row on every map, and name it on one, beside the place (x, y). NO_ROW takes both away.
export function pointOut(row, map, x, y) {
  let path = "";
  const pen = { moveTo: (...to) => (path += `M${to}`), lineTo: (...to) => (path += `L${to}`) };
  if (row !== NO_ROW) trace(shapes, row, pen);
  for (const outline of document.querySelectorAll(".map path")) outline.setAttribute("d", path);
  for (const tip of document.querySelectorAll(".tip")) tip.hidden = true;
  if (row === NO_ROW) return;
  const tip = map.querySelector(".tip");
  tip.replaceChildren(...placeLines(row, ...view.toGrid(x, y)));
  tip.hidden = false;
  const beside = (at, size, room) => Math.max(at + 18 + size > room ? at - 18 - size : at + 18, 2);
  tip.style.left = `${beside(x, tip.offsetWidth, view.width)}px`;
  tip.style.top = `${beside(y, tip.offsetHeight, view.height)}px`;
}

export function choosePlace(row, map, x, y, event) {
  selectWhere((other) => other === row, event);
  pointOut(row, map, x, y);
  const lines = row === NO_ROW ? [] : [...map.querySelector(".tip").children];
  byId("spoken").textContent = lines.map((line) => line.textContent).join(". ");
}

function goTo(layerShapes, row, share) {
  const box = boxOf(layerShapes, row);
  if (box[0] <= box[2]) view.show(box, share);
  view.drawIfDue();
  const map = document.querySelector(".map");
  map.focus({ preventScroll: true });
  map.scrollIntoView({ block: "nearest" });
  return map;
}

function goToPlace(row) {
  const map = goTo(shapes, row, 0.2);
  choosePlace(row, map, ...view.toMap(shapes.centres[2 * row], shapes.centres[2 * row + 1]));
}

function goToArea(layer, area) {
  goTo(layer.shapes, area, 0.7);
  selectWhere((row) => contains(layer.shapes, area, shapes.centres[2 * row], shapes.centres[2 * row + 1]));
}

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

const searched = [
  ...contextLayers.map((layer) => ({
    texts: layer.labels,
    caption: (area) => layer.labels[area],
    go: (area) => goToArea(layer, area),
  })),
  ...fields.map((field, i) => ({
    texts: field.texts,
    caption: (row) => (i ? `${placeName(row)} (${fieldLine(field, row)})` : placeName(row)),
    go: goToPlace,
  })),
].filter(({ texts }) => texts.length);

// Whole names come first, and then those that begin with the words.
function matchesOf(words) {
  const ranks = [[], [], []];
  for (const source of searched) {
    source.keys ??= source.texts.map(folded);
    source.keys.forEach((key, row) => {
      if (key.includes(words)) ranks[2 - key.startsWith(words) - (key === words)].push({ source, row, key });
    });
  }
  return ranks.flatMap((matches) => matches.sort((a, b) => (a.key > b.key) - (a.key < b.key)));
}

function listMatches() {
  const words = folded(byId("search").value.trim());
  const matches = words ? matchesOf(words) : [];
  const lines = matches
    .slice(0, MOST_MATCHES)
    .map(({ source, row }) => button(() => source.go(row), source.caption(row)));
  if (matches.length > MOST_MATCHES)
    lines.push(element("p", "note", `and ${written(matches.length - MOST_MATCHES)} more`));
  if (words && !matches.length) lines.push(element("p", "note", "No place has that name."));
  byId("matches").replaceChildren(...lines);
}

export function startSearch() {
  const search = byId("search");
  byId("finder").hidden = !searched.length;
  search.addEventListener("input", listMatches);
  // Safari gives a button no focus, so the list would close before the click.
  byId("matches").addEventListener("mousedown", (event) => event.preventDefault());
  byId("finder").addEventListener("keydown", (event) => {
    const stops = [search, ...byId("matches").querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === search) stops[1]?.click();
    else return;
    event.preventDefault();
  });
}
