// What the mouse, fingers and keys do on a map.

import { byId, setPressed } from "./elements.js";
import { choosePlace, pointOut } from "./places.js";
import { NO_ROW } from "./raster.js";
import { emptyMask, select, selection } from "./selection.js";
import { view } from "./view.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 2, "=": 2, "-": 0.5 };
const reachOf = (event) => (event.pointerType === "touch" ? 12 : 4);
const shifted = (box, dx, dy) => box.map((side, i) => side + (i % 2 ? dy : dx));

let isBrushing = false;
let brushBox = null;

export function chooseTool(wantsBrush) {
  isBrushing = wantsBrush;
  setPressed(byId("brush"), isBrushing);
  setPressed(byId("move"), !isBrushing);
  byId("maps").classList.toggle("brushing", isBrushing);
}

export function showBrush(box) {
  brushBox = box;
  for (const frame of document.querySelectorAll(".brush")) {
    frame.hidden = !box;
    if (!box) continue;
    frame.style.transform = `translate(${box[0]}px, ${box[1]}px)`;
    frame.style.width = `${box[2] - box[0]}px`;
    frame.style.height = `${box[3] - box[1]}px`;
  }
}

// `mask` holds the rows that stay selected wherever the brush goes.
function brushOver(box, mask = emptyMask()) {
  view.drawIfDue();
  view.raster.markRowsIn(box, mask);
  select(mask);
  showBrush(box);
}

export function clearSelection() {
  select(emptyMask());
  pointOut(NO_ROW);
}

// What a drag from this place does with each later one.
function dragFrom([startX, startY], event) {
  if (!isBrushing && !event.shiftKey) return ([x, y], [lastX, lastY]) => view.pan(x - lastX, y - lastY);
  const box = brushBox;
  if (box && !event.shiftKey && startX > box[0] && startY > box[1] && startX < box[2] && startY < box[3]) {
    return ([x, y]) => brushOver(shifted(box, x - startX, y - startY));
  }
  const kept = event.shiftKey ? selection.mask : emptyMask();
  return ([x, y]) =>
    brushOver([Math.min(x, startX), Math.min(y, startY), Math.max(x, startX), Math.max(y, startY)], kept.slice());
}

function pinch(now, before, other) {
  const apart = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
  view.pan((now[0] - before[0]) / 2, (now[1] - before[1]) / 2);
  view.zoomBy(apart(now) / apart(before), [(now[0] + other[0]) / 2, (now[1] + other[1]) / 2]);
}

function onKey(map, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const x = view.width / 2;
  const y = view.height / 2;
  if (event.key in ARROWS) {
    const [dx, dy] = ARROWS[event.key];
    if (isBrushing) brushOver(brushBox ? shifted(brushBox, 20 * dx, 20 * dy) : [x - 40, y - 40, x + 40, y + 40]);
    else view.pan(-40 * dx, -40 * dy);
  } else if (event.key in ZOOM_KEYS) {
    view.zoomBy(ZOOM_KEYS[event.key]);
  } else if (event.key === "Home") {
    view.showAll();
  } else if (event.key === "Enter" || event.key === " ") {
    view.drawIfDue();
    choosePlace(view.raster.rowNear(x, y, 20), map, x, y, event);
  } else {
    return;
  }
  event.preventDefault();
}

export function listenTo(map) {
  const pointers = new Map();
  let drag;
  let hasMoved;

  function placeOf(event) {
    const { left, top } = map.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  function release(event) {
    if (!pointers.delete(event.pointerId)) return;
    const place = placeOf(event);
    if (!hasMoved && event.type === "pointerup") {
      view.drawIfDue();
      choosePlace(view.raster.rowNear(...place, reachOf(event)), map, ...place, event);
    }
    view.isHeld = pointers.size > 0;
    if (!view.isHeld && view.isStretched) view.drawSoon();
  }

  map.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    map.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
    hasMoved = pointers.size > 1;
    drag = hasMoved ? null : dragFrom(placeOf(event), event);
    view.isHeld = true;
  });
  map.addEventListener("pointermove", (event) => {
    const place = placeOf(event);
    const before = pointers.get(event.pointerId);
    if (!before) return pointOut(view.raster.rowNear(...place, reachOf(event)), map, ...place);
    if (!hasMoved) {
      if (Math.hypot(place[0] - before[0], place[1] - before[1]) < reachOf(event)) return;
      hasMoved = true;
      pointOut(NO_ROW);
    }
    pointers.set(event.pointerId, place);
    const other = [...pointers.values()].find((held) => held !== place);
    if (other) pinch(place, before, other);
    else drag?.(place, before);
  });
  map.addEventListener("pointerup", release);
  map.addEventListener("pointercancel", release);
  map.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && pointOut(NO_ROW));
  map.addEventListener("keydown", (event) => onKey(map, event));
  map.addEventListener(
    "wheel",
    (event) => {
      if (view.zoom === 1 && event.deltaY > 0) return; // there is no more to see, so the page scrolls
      event.preventDefault();
      view.zoomBy(2 ** (-event.deltaY / (event.deltaMode ? 9 : 300)), placeOf(event));
    },
    { passive: false },
  );
}
