// The one selection, which every map, legend and table shows.

import { findings, shapes } from "./data.js";

// A mask has one more place than there are rows, for the maps' background.
export const emptyMask = () => new Uint8Array(shapes.count + 1);

// Listeners hear the rows that changed, and whether the selection began or ended, which changes the look of all.
export const selection = { mask: emptyMask(), count: 0, listeners: [] };

export function select(mask) {
  const before = selection.mask;
  const changed = [];
  let { count } = selection;
  for (let row = 0; row < mask.length; row++) {
    if (mask[row] === before[row]) continue;
    changed.push(row);
    count += mask[row] - before[row];
  }
  const isTurned = !count !== !selection.count;
  Object.assign(selection, { mask, count });
  for (const listener of selection.listeners) listener(changed, isTurned);
}

// Shift or Ctrl adds to the selection. Choosing again what is selected takes it out.
export function selectWhere(test, event) {
  const adds = event?.shiftKey || event?.ctrlKey || event?.metaKey;
  const chosen = emptyMask().map((_, row) => row < shapes.count && test(row));
  const mask = adds ? chosen.map((isChosen, row) => isChosen | selection.mask[row]) : chosen;
  const isSame = event && mask.every((isSelected, row) => isSelected === selection.mask[row]);
  select(isSame ? mask.map((isSelected, row) => isSelected & ~chosen[row]) : mask);
}

// The rows in each group and how many of them are selected. On an overlay `amounts` are areas.
export class Tally {
  constructor(codes, groups) {
    this.codes = codes;
    this.rows = new Int32Array(groups);
    this.amounts = new Float64Array(groups);
    this.selectedRows = new Int32Array(groups);
    this.selectedAmounts = new Float64Array(groups);
    for (let row = 0; row < shapes.count; row++) {
      this.rows[codes[row]]++;
      this.amounts[codes[row]] += findings.sizes?.[row] ?? 1;
      if (selection.mask[row]) this.follow([row]);
    }
  }

  follow(changed) {
    for (const row of changed) {
      const sign = selection.mask[row] ? 1 : -1;
      const group = this.codes[row];
      this.selectedRows[group] += sign;
      this.selectedAmounts[group] += sign * (findings.sizes?.[row] ?? 1);
      if (!this.selectedRows[group]) this.selectedAmounts[group] = 0;
    }
  }
}

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const smallNumbers = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
export const written = (amount) => (amount < 99.95 ? smallNumbers : wholeNumbers).format(amount);
