// What Python packed into the page: see geomatch/render/page. Coordinates are steps of a grid, with y running down.

export const POINT = 0;
export const LINE = 1;
export const POLYGON = 2;

async function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const zipped = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) zipped[i] = text.charCodeAt(i);
  const stream = new Response(zipped).body.pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const lineEnd = bytes.indexOf(10);
  const arrays = bytes.subarray(lineEnd + 1);
  const revive = (_, value) => (value?.arrayStart === undefined ? value : readArray(arrays, value));
  return JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)), revive);
}

function readArray(bytes, { arrayStart, length }) {
  const numbers = new Int32Array(length);
  for (let i = 0; i < length; i++) {
    let folded = 0;
    for (let rank = 0; rank < 4; rank++) folded |= bytes[arrayStart + rank * length + i] << (8 * rank);
    numbers[i] = (folded >>> 1) ^ -(folded & 1);
  }
  return numbers;
}

function startsOf(counts) {
  const starts = new Int32Array(counts.length + 1);
  for (let i = 0; i < counts.length; i++) starts[i + 1] = starts[i] + counts[i];
  return starts;
}

function addUp(moves) {
  for (let i = 2; i < moves.length; i++) moves[i] += moves[i - 2];
  return moves;
}

// Rows hold parts, parts hold rings, and rings hold vertices. A box is left, top, right and bottom.
function readShapes({ partCounts, kinds, ringCounts, vertexCounts, visits, moves, centreMoves }) {
  const nodes = addUp(moves);
  const xs = new Float32Array(visits.length);
  const ys = new Float32Array(visits.length);
  let node = 0;
  let unvisited = 0;
  for (let i = 0; i < visits.length; i++) {
    if (visits[i] === 0) node = unvisited++;
    else node += visits[i] > 0 ? visits[i] - 1 : visits[i];
    xs[i] = nodes[2 * node];
    ys[i] = nodes[2 * node + 1];
  }
  const rowStart = startsOf(partCounts);
  const partStart = startsOf(ringCounts);
  const ringStart = startsOf(vertexCounts);
  const partRows = new Int32Array(kinds.length);
  for (let row = 0; row < partCounts.length; row++) partRows.fill(row, rowStart[row], rowStart[row + 1]);
  const boxes = new Float32Array(4 * kinds.length);
  for (let part = 0; part < kinds.length; part++) {
    const box = emptyBox();
    for (let i = ringStart[partStart[part]]; i < ringStart[partStart[part + 1]]; i++) stretch(box, xs[i], ys[i]);
    boxes.set(box, 4 * part);
  }
  const centres = addUp(centreMoves);
  return { count: partCounts.length, xs, ys, kinds, rowStart, partStart, ringStart, partRows, boxes, centres };
}

export function emptyBox() {
  return [Infinity, Infinity, -Infinity, -Infinity];
}

function stretch(box, x, y) {
  if (x < box[0]) box[0] = x;
  if (y < box[1]) box[1] = y;
  if (x > box[2]) box[2] = x;
  if (y > box[3]) box[3] = y;
}

// The box around a row, and around what `box` held before.
export function boxOf({ rowStart, boxes }, row, box = emptyBox()) {
  for (let at = 4 * rowStart[row]; at < 4 * rowStart[row + 1]; at += 4) {
    if (boxes[at] > boxes[at + 2]) continue;
    stretch(box, boxes[at], boxes[at + 1]);
    stretch(box, boxes[at + 2], boxes[at + 3]);
  }
  return box;
}

export function contains({ xs, ys, kinds, rowStart, partStart, ringStart, boxes }, row, x, y) {
  let isInside = false;
  for (let part = rowStart[row]; part < rowStart[row + 1]; part++) {
    const at = 4 * part;
    if (kinds[part] !== POLYGON || x < boxes[at] || y < boxes[at + 1] || x > boxes[at + 2] || y > boxes[at + 3])
      continue;
    for (let ring = partStart[part]; ring < partStart[part + 1]; ring++) {
      for (let i = ringStart[ring], j = ringStart[ring + 1] - 1; i < ringStart[ring + 1]; j = i++) {
        const crosses = ys[i] > y !== ys[j] > y;
        if (crosses && x < xs[i] + ((xs[j] - xs[i]) * (y - ys[i])) / (ys[j] - ys[i])) isInside = !isInside;
      }
    }
  }
  return isInside;
}

const packedPlaces = await unpack("places");
export const { extent, fields } = packedPlaces;
export const shapes = readShapes(packedPlaces.shapes);
export const contextLayers = packedPlaces.context.map((layer) => ({ ...layer, shapes: readShapes(layer.shapes) }));
export const findings = await unpack("findings");
