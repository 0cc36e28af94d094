// A view is drawn once into an image of row numbers, which all maps share. A map is then a colour for each row.

import { extent, LINE, POLYGON, shapes } from "./data.js";

export const NO_ROW = shapes.count;
const SPACING = Math.max(...extent) / Math.sqrt(shapes.count) / 2 || Infinity;
const FAINT_FROM = 4;
const FULL_FROM = 14;

function clamp(value, most) {
  if (value < 0) return 0;
  if (value > most) return most;
  return value;
}

export class Raster {
  // `ratio` is the number of its pixels to one of CSS. `lines` has 0 for a fill, and 1 or 2 for an outline.
  constructor(width, height, ratio) {
    this.width = width;
    this.height = height;
    this.ratio = ratio;
    this.rows = new Int32Array(width * height);
    this.lines = new Uint8Array(width * height);
    this.crossings = new Uint8Array((width + 1) * height);
    this.rowLines = new Uint8Array(shapes.count + 1);
  }

  // The grid's (x, y) lies at the pixel ((x - left) * scale, (y - top) * scale).
  draw(left, top, scale) {
    const { boxes, kinds, partRows } = shapes;
    const { width, height, ratio, rowLines } = this;
    Object.assign(this, { left, top, scale });
    this.radius = Math.min(5 * ratio, Math.max(1.5 * ratio, (scale * SPACING) / 2));
    const margin = this.radius;
    this.rows.fill(NO_ROW);
    rowLines.fill(0);
    rowLines[NO_ROW] = 2;
    for (let part = 0; part < kinds.length; part++) {
      const x0 = (boxes[4 * part] - left) * scale;
      const y0 = (boxes[4 * part + 1] - top) * scale;
      const x1 = (boxes[4 * part + 2] - left) * scale;
      const y1 = (boxes[4 * part + 3] - top) * scale;
      if (x1 < -margin || y1 < -margin || x0 > width + margin || y0 > height + margin) continue;
      const row = partRows[part];
      if (kinds[part] === POLYGON) {
        this.markCrossings(part);
        this.fillBetweenCrossings(row, x0, y0, x1, y1);
        // Outlines fade as shapes get small, or they would be all that is seen.
        const size = Math.min(x1 - x0, y1 - y0) / ratio;
        rowLines[row] = Math.max(rowLines[row], (size > FAINT_FROM) + (size > FULL_FROM));
      } else if (kinds[part] === LINE) {
        this.drawLine(part, row);
      } else {
        this.drawDot(row, x0, y0, this.radius);
        rowLines[row] = this.radius > 2.5 * ratio ? 1 : 0;
      }
    }
    this.findOutlines();
  }

  // Each edge is taken from top to bottom, so neighbours cross a line of pixels at the same place and leave no gap.
  markCrossings(part) {
    const { xs, ys, partStart, ringStart } = shapes;
    const { width, height, left, top, scale, crossings } = this;
    for (let ring = partStart[part]; ring < partStart[part + 1]; ring++) {
      const end = ringStart[ring + 1];
      let before = end - 1;
      let lineBefore = clamp((ys[before] - top) * scale + 0.5, height) | 0;
      for (let i = ringStart[ring]; i < end; before = i++) {
        const line = clamp((ys[i] - top) * scale + 0.5, height) | 0;
        if (line === lineBefore) continue;
        const goesDown = line > lineBefore;
        const upper = goesDown ? before : i;
        const lower = goesDown ? i : before;
        const slope = (xs[lower] - xs[upper]) / (ys[lower] - ys[upper]);
        const start = (xs[upper] - left) * scale + (0.5 - (ys[upper] - top) * scale) * slope + 0.5;
        const lastLine = goesDown ? line : lineBefore;
        for (let y = goesDown ? lineBefore : line; y < lastLine; y++) {
          crossings[y * (width + 1) + (clamp(start + y * slope, width) | 0)] ^= 1;
        }
        lineBefore = line;
      }
    }
  }

  fillBetweenCrossings(row, x0, y0, x1, y1) {
    const { width, height, rows, crossings } = this;
    const first = clamp(x0, width) | 0;
    const last = clamp(x1 + 1, width) | 0;
    const bottom = clamp(y1 + 0.5, height) | 0;
    for (let y = clamp(y0 + 0.5, height) | 0; y < bottom; y++) {
      let isInside = 0;
      for (let x = first; x <= last; x++) {
        isInside ^= crossings[y * (width + 1) + x];
        crossings[y * (width + 1) + x] = 0;
        if (isInside) rows[y * width + x] = row;
      }
    }
    // A shape that lies alone and between the pixels' centres is still seen.
    if (x1 - x0 < 2 && y1 - y0 < 2 && x0 >= 0 && y0 >= 0 && x0 < width && y0 < height) {
      const at = (y0 | 0) * width + (x0 | 0);
      if (rows[at] === NO_ROW) rows[at] = row;
    }
  }

  drawLine(part, row) {
    const { xs, ys, partStart, ringStart } = shapes;
    const { width, height, left, top, scale, ratio } = this;
    const end = ringStart[partStart[part + 1]];
    for (let i = ringStart[partStart[part]]; i < end; i++) {
      const next = Math.min(i + 1, end - 1);
      const x = (xs[i] - left) * scale;
      const y = (ys[i] - top) * scale;
      const dx = (xs[next] - xs[i]) * scale;
      const dy = (ys[next] - ys[i]) * scale;
      const steps = Math.max(Math.abs(dx), Math.abs(dy), 1);
      // Only the steps near the view are taken, since a line may be far longer than that.
      const nearest = Math.abs(dx) > Math.abs(dy) ? (width / 2 - x) * Math.sign(dx) : (height / 2 - y) * Math.sign(dy);
      const reach = Math.max(width, height);
      for (let step = Math.max(0, nearest - reach); step < Math.min(steps, nearest + reach); step++) {
        this.drawDot(row, x + (dx * step) / steps, y + (dy * step) / steps, 1.2 * ratio);
      }
    }
  }

  drawDot(row, x, y, radius) {
    const { width, height, rows } = this;
    const bottom = clamp(y + radius + 0.5, height) | 0;
    for (let line = clamp(y - radius + 0.5, height) | 0; line < bottom; line++) {
      const half = Math.sqrt(Math.max(radius ** 2 - (line + 0.5 - y) ** 2, 0));
      const end = line * width + (clamp(x + half + 0.5, width) | 0);
      for (let at = line * width + (clamp(x - half + 0.5, width) | 0); at < end; at++) rows[at] = row;
    }
  }

  findOutlines() {
    const { width, height, rows, lines, rowLines } = this;
    for (let y = 0; y < height; y++) {
      const below = y + 1 < height ? width : 0;
      const end = (y + 1) * width - 1;
      for (let at = y * width; at < end; at++) {
        const row = rows[at];
        const other = rows[at + 1] === row ? rows[at + below] : rows[at + 1];
        lines[at] = other === row ? 0 : rowLines[row === NO_ROW ? other : row];
      }
    }
  }

  // The pixels that a box of the grid may touch.
  pixelsOf([x0, y0, x1, y1]) {
    const { width, height, left, top, scale } = this;
    const margin = this.radius + 2;
    return [
      clamp((x0 - left) * scale - margin, width) | 0,
      clamp((y0 - top) * scale - margin, height) | 0,
      clamp((x1 - left) * scale + margin, width) | 0,
      clamp((y1 - top) * scale + margin, height) | 0,
    ];
  }

  // The row at a place in CSS pixels, or else the nearest within `reach`.
  rowNear(x, y, reach) {
    const { width, height, ratio, rows } = this;
    const column = Math.floor(x * ratio);
    const line = Math.floor(y * ratio);
    const most = Math.round(reach * ratio);
    let nearest = NO_ROW;
    let least = most + 0.5;
    for (let j = Math.max(line - most, 0); j <= Math.min(line + most, height - 1); j++) {
      for (let i = Math.max(column - most, 0); i <= Math.min(column + most, width - 1); i++) {
        const distance = Math.hypot(i - column, j - line);
        if (rows[j * width + i] === NO_ROW || distance >= least) continue;
        nearest = rows[j * width + i];
        least = distance;
      }
    }
    return nearest;
  }

  // Mark the rows that are seen in a box of CSS pixels, and those in it that are hidden or too small to be seen.
  markRowsIn(box, mask) {
    const { boxes, partRows } = shapes;
    const { width, height, ratio, left, top, scale, rows } = this;
    const [x0, y0, x1, y1] = box.map((side, i) => Math.round(clamp(side * ratio, i % 2 ? height : width)));
    for (let y = y0; y < y1; y++) {
      for (let at = y * width + x0; at < y * width + x1; at++) mask[rows[at]] = 1;
    }
    mask[NO_ROW] = 0;
    const west = left + x0 / scale;
    const north = top + y0 / scale;
    const east = left + x1 / scale;
    const south = top + y1 / scale;
    for (let at = 0; at < boxes.length; at += 4) {
      if (boxes[at + 1] < north || boxes[at + 3] > south || boxes[at] < west || boxes[at + 2] > east) continue;
      if (boxes[at] <= boxes[at + 2]) mask[partRows[at / 4]] = 1;
    }
  }
}
