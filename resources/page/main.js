// Puts the page together. Python joins these modules into one script, so their top-level names must differ.

import { drawContext } from "./context.js";
import { boxOf, contextLayers, emptyBox, findings, shapes } from "./data.js";
import { byId, element, setPressed, setText } from "./elements.js";
import { chooseTool, clearSelection, showBrush } from "./gestures.js";
import { Panel, showMatch } from "./maps.js";
import { pointOut, startSearch } from "./places.js";
import { NO_ROW } from "./raster.js";
import { selection, written } from "./selection.js";
import { countInTables, showPairs, showTables } from "./tables.js";
import { view } from "./view.js";

const panels = [];
const choices = [];
let matchPanel = null;

function addPanel(side) {
  const panel = new Panel();
  const choice = element("select", "", ...findings.indicators.map(({ name }) => new Option(name)));
  choice.setAttribute("aria-label", `Indicator on map ${side + 1}`);
  choice.addEventListener("change", () => showIndicators(chosenIndicators()));
  panel.part("heading").append(choice);
  panels.push(panel);
  choices.push(choice);
}

const chosenIndicators = () => choices.map((choice) => choice.selectedIndex);

function showIndicators(mapped) {
  const indicators = mapped.map((place) => findings.indicators[place]);
  mapped.forEach((place, side) => {
    choices[side].selectedIndex = place;
    panels[side].show(indicators[side]);
  });
  if (matchPanel) showMatch(matchPanel, ...indicators);
  showTables(mapped);
}

function toggleMatch() {
  if (matchPanel) {
    panels.pop().root.remove();
    matchPanel = null;
  } else {
    matchPanel = new Panel();
    panels.push(matchPanel);
    showMatch(matchPanel, ...chosenIndicators().map((place) => findings.indicators[place]));
    matchPanel.root.scrollIntoView({ block: "nearest" });
  }
  setPressed(byId("match"), Boolean(matchPanel));
  fitMaps();
}

function fitMaps() {
  const { clientWidth, clientHeight } = panels[0].map;
  if (!clientWidth) return; // in a notebook's hidden cell
  showBrush(null);
  pointOut(NO_ROW);
  view.resize(clientWidth, clientHeight);
}

function showStatus() {
  const all = written(shapes.count);
  const places = shapes.count > 1 ? "places" : "place";
  setText(byId("status"), selection.count ? `${written(selection.count)} of ${all} selected` : `${all} ${places}`);
  byId("clear").disabled = !selection.count;
}

view.onMove = () => {
  showBrush(null);
  pointOut(NO_ROW);
  byId("maps").classList.toggle("zoomed", view.zoom > 1);
  for (const panel of panels) panel.part("sheets").style.transform = view.stretch;
};

view.onDraw = () => {
  for (const panel of panels) {
    panel.fitRaster();
    panel.paint();
    panel.part("sheets").style.transform = "";
  }
  if (!contextLayers.length) return;
  const [drawn, ...copies] = panels.map((panel) => panel.part("context"));
  drawContext(drawn);
  for (const copy of copies)
    Object.assign(copy.getContext("2d"), { globalCompositeOperation: "copy" }).drawImage(drawn, 0, 0);
};

selection.listeners.push((changed, isTurned) => {
  const box = emptyBox();
  for (const row of changed) boxOf(shapes, row, box);
  for (const panel of panels) {
    panel.paint(isTurned ? undefined : view.raster.pixelsOf(box));
    panel.count(changed);
  }
  countInTables(changed);
  showStatus();
  if (!view.isHeld) showBrush(null);
});

const commands = {
  move: () => chooseTool(false),
  brush: () => chooseTool(true),
  "zoom-in": () => view.zoomBy(2),
  "zoom-out": () => view.zoomBy(0.5),
  "zoom-all": () => view.showAll(),
  match: toggleMatch,
  clear: clearSelection,
};
for (const [id, command] of Object.entries(commands)) byId(id).addEventListener("click", command);
document.addEventListener(
  "keydown",
  (event) => event.key === "Escape" && event.target.id !== "search" && clearSelection(),
);

for (const side of findings.mapped.keys()) addPanel(side);
showIndicators(findings.mapped);
if (findings.agreement) showPairs(showIndicators);
startSearch();
showStatus();
byId("waiting").remove();
document.querySelector("main").hidden = false;
new ResizeObserver(fitMaps).observe(panels[0].map);
