// A map with its legend.

import { contextLayers, findings, shapes } from "./data.js";
import { button, byId, element, setPressed, setText, swatch } from "./elements.js";
import { listenTo } from "./gestures.js";
import { selection, selectWhere, Tally, written } from "./selection.js";
import { view } from "./view.js";

const SHADES = 6;

// A Cluster Match Map shows only some of many regions, and lists them if they are few.
const MOST_DISTINCT = 30;

function pixelOf(colour) {
  const channels = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  return new Int32Array(Uint8Array.of(...channels, 255).buffer)[0];
}

// In widths of a digit.
const widthOf = (text) => text.length - text.replace(/[^,.()/]/g, "").length * 0.4;

export class Panel {
  constructor() {
    this.root = byId("panel").content.firstElementChild.cloneNode(true);
    this.map = this.part("map");
    this.pen = this.part("fills").getContext("2d", { alpha: false });
    this.part("context").hidden = !contextLayers.length;
    byId("maps").append(this.root);
    listenTo(this.map);
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  // `codes` gives each row's place among the `entries`.
  show({ name, codes, entries, note }) {
    this.map.setAttribute("aria-label", `Map of ${name}`);
    this.tally = new Tally(codes, entries.length);
    this.shades = Int32Array.from([...entries.flatMap((entry) => entry.shades), ...findings.background], pixelOf);
    this.firstShades = Int32Array.from([...codes, entries.length], (code) => SHADES * code);
    this.lines = [];
    const legend = this.part("legend");
    legend.replaceChildren(...(note ? [element("span", "note", note)] : []));
    const areFew = this.tally.rows.filter(Boolean).length <= MOST_DISTINCT;
    entries.forEach(({ text, colour, is_listed }, code) => {
      if (!this.tally.rows[code] || !(is_listed || areFew)) return;
      const amount = written(this.tally.amounts[code]);
      const total = `${amount} ${findings.unit}`.trim();
      const count = element("span", "count");
      // Room for the longest count, so that no entry moves from under the pointer.
      count.style.width = `${widthOf(`(${amount}/${total})`)}ch`;
      const choose = (event) => selectWhere((row) => codes[row] === code, event);
      const line = button(choose, swatch(colour), element("span", "text", text), count);
      legend.append(line);
      this.lines.push({ code, line, count, total });
    });
    this.count([]);
    if (this.image) this.paint();
  }

  count(changed) {
    const { tally } = this;
    tally.follow(changed);
    for (const { code, line, count, total } of this.lines) {
      setText(count, selection.count ? `(${written(tally.selectedAmounts[code])}/${total})` : `(${total})`);
      setPressed(line, tally.selectedRows[code] === tally.rows[code]);
    }
  }

  fitRaster() {
    const { width, height } = view.raster;
    if (this.image?.width === width && this.image?.height === height) return;
    for (const canvas of this.root.querySelectorAll("canvas")) Object.assign(canvas, { width, height });
    this.image = new ImageData(width, height);
    this.pixels = new Int32Array(this.image.data.buffer);
  }

  paint([x0, y0, x1, y1] = [0, 0, this.image.width, this.image.height]) {
    const { rows, lines, width } = view.raster;
    const { pixels, shades, firstShades } = this;
    const bright = selection.count ? selection.mask : new Uint8Array(shapes.count + 1).fill(1);
    for (let y = y0; y < y1; y++) {
      for (let at = y * width + x0; at < y * width + x1; at++) {
        const row = rows[at];
        pixels[at] = shades[firstShades[row] + 3 * bright[row] + lines[at]];
      }
    }
    if (x1 > x0 && y1 > y0) this.pen.putImageData(this.image, 0, 0, x0, y0, x1 - x0, y1 - y0);
  }
}

// The Cluster Match Map: the members of the ticked clusters of the origin, in the colours of the target.
export function showMatch(panel, origin, target) {
  const clusters = [...origin.entries.keys()].filter((code) => origin.entries[code].is_cluster);
  const ticked = new Set(clusters.slice(0, 1));
  const unlabelled = target.entries.length;
  const unmatched = unlabelled + 1;
  const entries = [
    ...target.entries,
    { ...findings.unlabelled, text: `no label in ${target.name}` },
    findings.unmatched,
  ];

  function redraw() {
    const codes = target.codes.map((code, row) => {
      if (!ticked.has(origin.codes[row])) return unmatched;
      return target.entries[code].is_cluster ? code : unlabelled;
    });
    const name = `Where clusters of ${origin.name} lie in ${target.name}`;
    panel.part("heading").replaceChildren(element("p", "", name));
    for (const [i, tick] of ticks.entries()) setPressed(tick, ticked.has(clusters[i]));
    panel.show({ name, codes, entries, note: target.note });
  }

  function toggle(code) {
    if (!ticked.delete(code)) ticked.add(code);
    redraw();
  }

  const ticks = clusters.map((code) => button(() => toggle(code), origin.entries[code].text));
  const origins = panel.part("origins");
  origins.hidden = false;
  origins.setAttribute("aria-label", `Clusters of ${origin.name} to follow`);
  origins.replaceChildren(element("span", "note", `Follow ${origin.name}:`), ...ticks);
  redraw();
}
