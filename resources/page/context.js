// What is drawn over the maps: context layers, with the labels that find room.

import { boxOf, contextLayers, POINT, POLYGON } from "./data.js";
import { view } from "./view.js";

const MOST_LABELS = 150;

// `pen` has the methods of a Path2D. Vertices within a pixel of the last are passed over.
export function trace({ xs, ys, kinds, rowStart, partStart, ringStart }, row, pen) {
  const [left, top] = view.toGrid(0, 0);
  const { scale } = view;
  for (let part = rowStart[row]; part < rowStart[row + 1]; part++) {
    for (let ring = partStart[part]; ring < partStart[part + 1]; ring++) {
      let lastX;
      let lastY;
      for (let i = ringStart[ring]; i < ringStart[ring + 1]; i++) {
        const x = (xs[i] - left) * scale;
        const y = (ys[i] - top) * scale;
        if (Math.abs(x - lastX) + Math.abs(y - lastY) < 1) continue;
        if (kinds[part] === POINT) traceDiamond(x, y, pen);
        else if (lastX === undefined) pen.moveTo(x, y);
        else pen.lineTo(x, y);
        lastX = x;
        lastY = y;
      }
      if (kinds[part] === POLYGON && lastX !== undefined) {
        pen.lineTo((xs[ringStart[ring]] - left) * scale, (ys[ringStart[ring]] - top) * scale);
      }
    }
  }
}

function traceDiamond(x, y, pen) {
  pen.moveTo(x, y - 6);
  pen.lineTo(x + 6, y);
  pen.lineTo(x, y + 6);
  pen.lineTo(x - 6, y);
  pen.lineTo(x, y - 6);
}

const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];

export function drawContext(canvas) {
  const pen = canvas.getContext("2d");
  const { ratio } = view.raster;
  const inView = [...view.toGrid(0, 0), ...view.toGrid(view.width, view.height)];
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);
  Object.assign(pen, { font: "600 11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  pen.lineJoin = "round";
  const wishes = [];
  for (const layer of contextLayers) {
    pen.beginPath();
    for (let row = 0; row < layer.shapes.count; row++) {
      const box = boxOf(layer.shapes, row);
      if (!overlap(box, inView)) continue;
      trace(layer.shapes, row, pen);
      if (layer.labels[row]) wishes.push({ layer, row, room: (box[2] - box[0]) * view.scale });
    }
    Object.assign(pen, { strokeStyle: layer.colour, lineWidth: 1 });
    pen.stroke();
  }
  const widestFirst = wishes.sort((a, b) => b.room - a.room);
  drawLabels(pen, widestFirst);
}

function drawLabels(pen, wishes) {
  const taken = [];
  Object.assign(pen, { strokeStyle: "#ffffffd9", lineWidth: 3 });
  for (const { layer, row, room } of wishes.slice(0, 10 * MOST_LABELS)) {
    const { kinds, rowStart, centres } = layer.shapes;
    const kind = kinds[rowStart[row]];
    const text = layer.labels[row];
    const half = pen.measureText(text).width / 2 + 4;
    const [x, middle] = view.toMap(centres[2 * row], centres[2 * row + 1]);
    const y = kind === POINT ? middle - 14 : middle;
    const box = [x - half, y - 9, x + half, y + 9];
    const isCut = box[0] < 0 || box[1] < 0 || box[2] > view.width || box[3] > view.height;
    if (isCut || (kind === POLYGON && room < 1.5 * half) || taken.some((other) => overlap(box, other))) continue;
    pen.fillStyle = layer.colour;
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
    if (taken.push(box) === MOST_LABELS) return;
  }
}
