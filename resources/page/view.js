// The part of the layer that all the maps show. Places on a map are in CSS pixels.

import { extent, shapes } from "./data.js";
import { Raster } from "./raster.js";

// Any closer, and the steps of the grid would be seen.
const CLOSEST_SCALE = 1.5;
const QUICK_MILLISECONDS = 25;

class View {
  x = extent[0] / 2;
  y = extent[1] / 2;
  zoom = 1;
  isHeld = false;
  isStretched = false;
  drawingTime = 0;
  onMove = () => {};
  onDraw = () => {};

  resize(width, height) {
    const ratio = Math.min(devicePixelRatio, 2);
    this.width = width;
    this.height = height;
    this.fittingScale = Math.min((width - 24) / (extent[0] || 1), (height - 24) / (extent[1] || 1), CLOSEST_SCALE);
    this.raster = new Raster(Math.round(width * ratio), Math.round(height * ratio), ratio);
    this.draw();
  }

  get scale() {
    return this.fittingScale * this.zoom;
  }

  toMap(x, y) {
    return [(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  }

  toGrid(x, y) {
    return [(x - this.width / 2) / this.scale + this.x, (y - this.height / 2) / this.scale + this.y];
  }

  limited(zoom) {
    return Math.min(Math.max(zoom, 1), CLOSEST_SCALE / this.fittingScale);
  }

  moveTo(x, y, zoom) {
    this.zoom = this.limited(zoom);
    this.x = Math.min(Math.max(x, 0), extent[0]);
    this.y = Math.min(Math.max(y, 0), extent[1]);
    this.isStretched = true;
    this.onMove();
    // A large layer's last image is stretched for as long as it is dragged.
    if (!this.isHeld || this.drawingTime < QUICK_MILLISECONDS) this.drawSoon();
  }

  pan(dx, dy) {
    this.moveTo(this.x - dx / this.scale, this.y - dy / this.scale, this.zoom);
  }

  zoomBy(factor, [x, y] = [this.width / 2, this.height / 2]) {
    const [gridX, gridY] = this.toGrid(x, y);
    const zoom = this.limited(this.zoom * factor);
    const shrinking = this.zoom / zoom;
    this.moveTo(gridX + (this.x - gridX) * shrinking, gridY + (this.y - gridY) * shrinking, zoom);
  }

  showAll() {
    this.moveTo(extent[0] / 2, extent[1] / 2, 1);
  }

  // The box takes this `share` of a map. A point is shown among its neighbours.
  show([x0, y0, x1, y1], share) {
    const least = x0 === x1 && y0 === y1 ? Math.max(...extent) / Math.sqrt(shapes.count) : 0;
    const scale = share * Math.min(this.width / (x1 - x0 || least), this.height / (y1 - y0 || least));
    this.moveTo((x0 + x1) / 2, (y0 + y1) / 2, scale / this.fittingScale);
  }

  drawSoon() {
    this.request ||= requestAnimationFrame(() => this.draw());
  }

  drawIfDue() {
    if (this.request) this.draw();
  }

  draw() {
    cancelAnimationFrame(this.request);
    this.request = 0;
    this.isStretched = false;
    const start = performance.now();
    this.raster.draw(...this.toGrid(0, 0), this.scale * this.raster.ratio);
    this.onDraw();
    this.drawingTime = performance.now() - start;
  }

  // The CSS transform that brings the last image to where the view is now.
  get stretch() {
    const { left, top, scale, ratio } = this.raster;
    const [x, y] = this.toMap(left, top);
    return `translate(${x}px, ${y}px) scale(${(this.scale * ratio) / scale})`;
  }
}

export const view = new View();
