"""Loops that draw shapes into an image of row numbers and a mask of outlines, and that test points against a lasso.

`view` is (left, top, x scale, y scale, a point's radius, a line's half width, pixel ratio, smallest size), and `clip`
is (x0, y0, x1, y1) in pixels.
"""

import math
from typing import Any

import numpy as np

from geomatch.core.jit import jit
from geomatch.geometry.wkb_kernels import LINE, POLYGON

View = tuple[float, float, float, float, float, float, float, float]
Clip = tuple[int, int, int, int]
Room = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
_SMALL = 7.0
_MOST_BITS, _MOST_EDGES = 30, 512


def room_for(lines: int, crossings: int) -> Room:
    """The arrays that `draw` works in, where a polygon crosses each of so many lines at most so often."""
    return (
        np.empty((lines, crossings), np.int32),
        np.zeros(lines, np.int32),
        np.empty(_MOST_EDGES + 1, np.int64),
        np.zeros(_MOST_BITS + 2, np.int64),
    )


@jit
def first_pixel(at: float, low: int, high: int) -> int:
    """The first pixel whose centre lies at or after a position."""
    return math.ceil(min(max(at - 0.5, low), high))


@jit
def fill(
    xy: np.ndarray,
    ring_start: np.ndarray,
    first: int,
    last: int,
    view: View,
    clip: Clip,
    row: int,
    image: np.ndarray,
    crossings: np.ndarray,
    found: np.ndarray,
) -> int:
    """Even-odd fill of one polygon's rings. Returns the pixels painted, or -1 if `crossings` is too narrow."""
    low, high, most = clip[3], clip[1], crossings.shape[1]
    overflow = False
    for ring in range(first, last):
        end = ring_start[ring + 1] - 1
        px, py = (float(xy[end, 0]) - view[0]) * view[2], (view[1] - float(xy[end, 1])) * view[3]
        before = first_pixel(py, clip[1], clip[3])
        for i in range(ring_start[ring], end + 1):
            qx, qy = (float(xy[i, 0]) - view[0]) * view[2], (view[1] - float(xy[i, 1])) * view[3]
            line = first_pixel(qy, clip[1], clip[3])
            if line != before:
                # Always from the upper end, so that both neighbours get the same crossing and leave no gap.
                ux, uy = (px, py) if py < qy else (qx, qy)
                slope = (qx - px) / (qy - py)
                low, high = min(low, line, before), max(high, line, before)
                for y in range(min(line, before), max(line, before)):
                    if found[y] < most:
                        crossings[y, found[y]] = first_pixel(ux + (y + 0.5 - uy) * slope, clip[0], clip[2])
                        found[y] += 1
                    else:
                        overflow = True
            px, py, before = qx, qy, line
    painted = 0
    for y in range(low, high):
        count, found[y] = found[y], 0
        if overflow:
            continue
        if count > 2:
            sort_crossings(crossings, y, count)
        for i in range(0, count - 1, 2):
            a, b = int(crossings[y, i]), int(crossings[y, i + 1])
            a, b = min(a, b), max(a, b)
            image[y, a:b] = row
            painted += b - a
    return -1 if overflow else painted


@jit
def fill_small(
    xy: np.ndarray, start: int, stop: int, view: View, box: Clip, edges: np.ndarray, inside: np.ndarray
) -> None:
    """Even-odd fill of one ring into `inside`, which has a word for each line of `box` and a bit for each pixel.

    Most edges of a small shape cross no line. They are weeded out without a branch, since none could be predicted.
    """
    count, before = 0, np.ceil((view[1] - xy[stop - 1, 1]) * view[3] - 0.5)
    for i in range(np.uint64(start), np.uint64(stop)):
        line = np.ceil((view[1] - xy[i, 1]) * view[3] - 0.5)
        edges[np.uint64(count)] = i
        count += line != before
        before = line
    for edge in range(count):
        q = edges[edge]
        p = q - 1 if q > start else stop - 1
        rising = xy[q, 1] > xy[p, 1]
        upper, lower = np.uint64(q if rising else p), np.uint64(p if rising else q)
        ux, uy = (xy[upper, 0] - view[0]) * view[2], (view[1] - xy[upper, 1]) * view[3]
        lx, ly = (xy[lower, 0] - view[0]) * view[2], (view[1] - xy[lower, 1]) * view[3]
        slope, y, end = (lx - ux) / (ly - uy), np.ceil(uy - 0.5), np.ceil(ly - 0.5)
        while y < end:
            column = int(np.ceil(ux + (y + 0.5 - uy) * slope - 0.5)) - box[0]
            inside[np.uint64(int(y) - box[1])] ^= -1 << max(column, 0)
            y += 1


@jit
def stamp(
    inside: np.ndarray, box: Clip, clip: Clip, row: int, strength: int, image: np.ndarray, ink: np.ndarray
) -> int:
    """Paint what `fill_small` found, and clear it. Its right and lower edge are inked: neighbours ink the rest."""
    painted = 0
    for y in range(max(box[1], clip[1]), min(box[3], clip[3])):
        bits, j = inside[np.uint64(y - box[1])], np.uint64(y)
        rim = bits & ~(bits >> 1 & inside[np.uint64(y - box[1] + 1)])
        x, end = max(box[0], clip[0]), min(box[2], clip[2])
        while x < end:
            i, covered = np.uint64(x), bits >> (x - box[0]) & 1
            image[j, i] += (row - image[j, i]) & -covered
            ink[j, i] = max(ink[j, i], strength & -(rim >> (x - box[0]) & 1))
            painted += covered
            x += 1
    for y in range(_MOST_BITS + 2):
        inside[y] = 0
    return painted


@jit
def sort_crossings(crossings: np.ndarray, y: int, count: int) -> None:
    """Shell sort: there are nearly always few, and it compiles far faster than numpy's sort."""
    gap = int(count)
    while gap > 1:
        gap = max(gap // 3, 1)
        for i in range(gap, count):
            value, j = crossings[y, i], i
            while j >= gap and crossings[y, j - gap] > value:
                crossings[y, j] = crossings[y, j - gap]
                j -= gap
            crossings[y, j] = value


@jit
def hairline(px: float, py: float, qx: float, qy: float, clip: Clip, strength: float, ink: np.ndarray) -> None:
    """Antialiased. Ink takes the maximum, so a border that two shapes draw is no darker."""
    steep = abs(qy - py) > abs(qx - px)
    low, high, side_low, side_high = clip[0], clip[2], clip[1], clip[3]
    if steep:
        px, py, qx, qy = py, px, qy, qx
        low, high, side_low, side_high = side_low, side_high, low, high
    if px == qx or max(py, qy) < side_low - 1 or min(py, qy) > side_high + 1:
        return
    slope = (qy - py) / (qx - px)
    for along in range(first_pixel(min(px, qx), low, high), first_pixel(max(px, qx), low, high)):
        across = py + (along + 0.5 - px) * slope - 0.5
        if side_low - 1 <= across < side_high:
            pixel = math.floor(across)
            far = int(strength * (across - pixel))
            for at, value in ((pixel, int(strength) - far), (pixel + 1, far)):
                if side_low <= at < side_high:
                    y, x = (along, at) if steep else (at, along)
                    if ink[y, x] < value:
                        ink[y, x] = value


@jit
def speck(x: float, y: float, half: float, clip: Clip, row: int, image: np.ndarray) -> int:
    """A square, for what is too small to look round."""
    left, right = first_pixel(x - half, clip[0], clip[2]), first_pixel(x + half, clip[0], clip[2])
    top, bottom = first_pixel(y - half, clip[1], clip[3]), first_pixel(y + half, clip[1], clip[3])
    if left < right and top < bottom:  # at most two pixels each way
        image[top, left] = image[top, right - 1] = image[bottom - 1, left] = image[bottom - 1, right - 1] = row
    return (right - left) * (bottom - top)


@jit
def disc(
    x: float, y: float, radius: float, rim: float, clip: Clip, row: int, image: np.ndarray, ink: np.ndarray
) -> int:
    """It wipes the ink below it, and gets a rim of this strength."""
    painted, reach = 0, radius + (1 if rim else 0)
    for j in range(first_pixel(y - reach, clip[1], clip[3]), first_pixel(y + reach, clip[1], clip[3])):
        for i in range(first_pixel(x - reach, clip[0], clip[2]), first_pixel(x + reach, clip[0], clip[2])):
            beyond = math.sqrt((i + 0.5 - x) ** 2 + (j + 0.5 - y) ** 2) - radius
            value = int(rim * max(1 - abs(beyond), 0.0))
            if beyond <= 0:
                image[j, i], ink[j, i] = row, value
                painted += 1
            elif ink[j, i] < value:
                ink[j, i] = value
    return painted


@jit
def stroke(
    px: float, py: float, qx: float, qy: float, half: float, clip: Clip, row: int, image: np.ndarray, ink: np.ndarray
) -> int:
    """A line as discs, along the part of it that lies inside the clip."""
    start, stop = 0.0, 1.0
    for at, step, low, high in ((px, qx - px, clip[0], clip[2]), (py, qy - py, clip[1], clip[3])):
        if step:
            a, b = (low - half - 1 - at) / step, (high + half + 1 - at) / step
            start, stop = max(start, min(a, b)), min(stop, max(a, b))
        elif not low - half - 1 < at < high + half + 1:
            return 0
    steps, painted = 1.5 * max(abs(qx - px), abs(qy - py), 1.0), 0
    if start <= stop:
        for i in range(int(start * steps), int(stop * steps) + 1):
            painted += disc(px + (qx - px) * i / steps, py + (qy - py) * i / steps, half, 0.0, clip, row, image, ink)
    return painted


@jit
def draw(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    row_start: np.ndarray,
    bounds: np.ndarray,
    rows: np.ndarray,
    view: View,
    clip: Clip,
    image: np.ndarray,
    ink: np.ndarray,
    painted: np.ndarray,
    slivers: bool,
    room: Room,
) -> int:
    """Draw the rows in order, and add up in `painted`, unless that is empty, the pixels that each took.

    A shape below the smallest size is a dot of that size. `slivers` are too thin to fill, and are drawn as lines.
    Returns how many of the rows are done. If that is not all, the next needs `room` for more crossings.
    """
    crossings, found, edges, inside = room
    radius, half, ratio, smallest = view[4], view[5], view[6], view[7]
    reach, rim = max(radius, half, smallest) + 1, min(max(radius / ratio - 1.5, 0.0) * 130, 190.0)
    for done in range(len(rows)):
        row = rows[done]
        x0, x1 = (float(bounds[row, 0]) - view[0]) * view[2], (float(bounds[row, 2]) - view[0]) * view[2]
        y0, y1 = (view[1] - float(bounds[row, 3])) * view[3], (view[1] - float(bounds[row, 1])) * view[3]
        if not (x1 > clip[0] - reach and x0 < clip[2] + reach and y1 > clip[1] - reach and y0 < clip[3] + reach):
            continue
        size, pixels = max(x1 - x0, y1 - y0), 0
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        if size < smallest or (not size and radius <= 1):
            if smallest > 2 or (not size and radius > 1):
                disc(x, y, max(smallest / 2, radius * (not size)), rim * (not size), clip, row, image, ink)
            else:
                pixels = speck(x, y, 0.5 if size else 1.0, clip, row, image)
                if len(painted):
                    painted[row] += pixels
            continue
        # Outlines fade as shapes get small, or they would be all that is seen.
        root = math.sqrt(max(size / ratio - 2, 0.0))
        strength = min(root * math.sqrt(root) * 13, 150.0) * min(0.6 + 0.4 * ratio, 1.5)
        for part in range(row_start[row], row_start[row + 1]):
            first, last, kind = part_start[part], part_start[part + 1], LINE if slivers else part_kind[part]
            small = size < min(_SMALL * ratio, _MOST_BITS) and ring_start[last] - ring_start[first] <= _MOST_EDGES
            if kind == POLYGON and small:
                box = math.ceil(x0 - 0.5), math.ceil(y0 - 0.5), math.ceil(x1 - 0.5), math.ceil(y1 - 0.5)
                if box[0] < box[2] and box[1] < box[3]:
                    for ring in range(first, last):
                        fill_small(xy, ring_start[ring], ring_start[ring + 1], view, box, edges, inside)
                    pixels += stamp(inside, box, clip, row, int(strength), image, ink)
                continue
            if kind == POLYGON:
                filled = fill(xy, ring_start, first, last, view, clip, row, image, crossings, found)
                if filled < 0:
                    return done
                pixels += filled
            for ring in range(first, last if kind != POLYGON or strength >= 1 else first):
                start, stop = ring_start[ring], ring_start[ring + 1]
                px, py = (float(xy[start, 0]) - view[0]) * view[2], (view[1] - float(xy[start, 1])) * view[3]
                if kind != POLYGON and stop - start == 1:
                    pixels += disc(px, py, max(radius, 1.0), rim, clip, row, image, ink)
                for i in range(start + 1, stop + (kind == POLYGON)):
                    at = i if i < stop else start
                    qx, qy = (float(xy[at, 0]) - view[0]) * view[2], (view[1] - float(xy[at, 1])) * view[3]
                    if abs(qx - px) + abs(qy - py) >= 1.2 or i >= stop - (kind == LINE):
                        if kind == LINE:
                            pixels += stroke(px, py, qx, qy, half, clip, row, image, ink)
                        else:
                            hairline(px, py, qx, qy, clip, strength, ink)
                        px, py = qx, qy
        if size < 3 and not pixels:  # a shape that holds no pixel's centre still shows where nothing else does
            column, line = math.floor(x), math.floor(y)
            if clip[0] <= column < clip[2] and clip[1] <= line < clip[3] and image[line, column] < 0:
                image[line, column] = row
        if len(painted):
            painted[row] += pixels
    return len(rows)


@jit
def trace(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    row_start: np.ndarray,
    rows: np.ndarray,
    view: View,
    ink: np.ndarray,
) -> None:
    """Ink the outlines and lines of these rows at full strength, and their points as dots."""
    clip, radius = (0, 0, ink.shape[1], ink.shape[0]), view[4]
    for row in rows:
        for ring in range(part_start[row_start[row]], part_start[row_start[row + 1]]):
            start, stop = ring_start[ring], ring_start[ring + 1]
            px, py = (float(xy[start, 0]) - view[0]) * view[2], (view[1] - float(xy[start, 1])) * view[3]
            if stop - start == 1:
                for j in range(first_pixel(py - radius - 1, 0, clip[3]), first_pixel(py + radius + 1, 0, clip[3])):
                    for i in range(first_pixel(px - radius - 1, 0, clip[2]), first_pixel(px + radius + 1, 0, clip[2])):
                        within = radius + 0.5 - math.sqrt((i + 0.5 - px) ** 2 + (j + 0.5 - py) ** 2)
                        ink[j, i] = max(ink[j, i], int(255 * min(max(within, 0.0), 1.0)))
            for i in range(start + 1, stop):
                qx, qy = (float(xy[i, 0]) - view[0]) * view[2], (view[1] - float(xy[i, 1])) * view[3]
                if abs(qx - px) + abs(qy - py) >= 1.2 or i == stop - 1:
                    hairline(px, py, qx, qy, clip, 255.0, ink)
                    px, py = qx, qy


@jit
def slots(bounds: np.ndarray, buried: np.ndarray, view: View, across: int, down: int, found: np.ndarray) -> int:
    """Give each buried row in view a slot from 1 up, and return how many there are, with 0.

    Specks share those of a grid of logical pixels, `across` by `down`. Larger shapes get one each, after these.
    """
    radius, ratio = view[4], view[6]
    count, reach, shift = 1 + across * down, max(radius, view[5]) + 2, 0.5 if radius else 0.0
    for row in range(len(bounds)):
        x0, x1 = (bounds[row, 0] - view[0]) * view[2], (bounds[row, 2] - view[0]) * view[2]
        y0, y1 = (view[1] - bounds[row, 3]) * view[3], (view[1] - bounds[row, 1]) * view[3]
        if buried[row] and x1 > -reach and x0 < across * ratio + reach and y1 > -reach and y0 < down * ratio + reach:
            x, y = (x0 + x1) / 2 / ratio + shift, (y0 + y1) / 2 / ratio + shift
            if max(x1 - x0, y1 - y0) < 2 and radius <= 1.5 * ratio and 0 <= x < across and 0 <= y < down:
                found[row] = 1 + int(y) * across + int(x)
            else:
                found[row] = count
                count += 1
    return count


@jit
def last_in_slots(mask: np.ndarray, slot: np.ndarray, last: np.ndarray) -> None:
    """The last selected row of each slot. A crowd of specks then costs no more to draw than the pixels it covers."""
    for row in range(len(mask)):
        last[np.uint32(slot[row] * mask[row])] = row


@jit
def draw_specks(grid: np.ndarray, view: View, clip: Clip, image: np.ndarray, ink: np.ndarray) -> None:
    """Draw the row in each slot of the grid, where it is not -1."""
    radius, ratio = view[4], view[6]
    middle, half = 0.0 if radius else 0.5, 1.0 if radius else min(ratio / 2, 1.0)
    for j in range(max(int(clip[1] / ratio) - 3, 0), min(int(clip[3] / ratio) + 4, grid.shape[0])):
        for i in range(max(int(clip[0] / ratio) - 3, 0), min(int(clip[2] / ratio) + 4, grid.shape[1])):
            row: Any = np.int64(grid[j, i])  # as in `draw`, so that its callees are compiled once
            x, y = (i + middle) * ratio, (j + middle) * ratio
            if row >= 0 and radius > 1:
                disc(x, y, radius, 0.0, clip, row, image, ink)
            elif row >= 0:
                speck(x, y, half, clip, row, image)


@jit
def near_box(bounds: np.ndarray, x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    """Which of these boxes meet that one."""
    found = np.empty(len(bounds), np.bool_)
    flat = bounds.reshape(-1)
    for i in range(len(found)):
        found[i] = (flat[4 * i] <= x1) & (flat[4 * i + 1] <= y1) & (flat[4 * i + 2] >= x0) & (flat[4 * i + 3] >= y0)
    return found


@jit
def nearest_thin(
    xy: np.ndarray,
    ring_start: np.ndarray,
    part_start: np.ndarray,
    part_kind: np.ndarray,
    row_start: np.ndarray,
    rows: np.ndarray,
    place: tuple[float, float, float, float],
) -> int:
    """The last of the rows whose point or line is nearest to `place` (x, y, and the reach along each), or -1."""
    x, y, dx, dy = place
    best, least = -1, 1.0
    for row in rows:
        for part in range(row_start[row], row_start[row + 1]):
            if part_kind[part] == POLYGON:
                continue
            start, stop = ring_start[part_start[part]], ring_start[part_start[part + 1]]
            px, py = (xy[start, 0] - x) / dx, (xy[start, 1] - y) / dy
            for i in range(start, stop):
                qx, qy = (xy[i, 0] - x) / dx, (xy[i, 1] - y) / dy
                span = (qx - px) ** 2 + (qy - py) ** 2
                along = min(max((px * (px - qx) + py * (py - qy)) / span, 0.0), 1.0) if span else 0.0
                distance = (px + along * (qx - px)) ** 2 + (py + along * (qy - py)) ** 2
                if distance <= least:
                    best, least = row, distance
                px, py = qx, qy
    return best


@jit
def in_box(points: np.ndarray, x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    """Which points lie in a box."""
    found = np.empty(len(points), np.bool_)
    flat = points.reshape(-1)
    for i in range(len(found)):
        found[i] = (flat[2 * i] >= x0) & (flat[2 * i] <= x1) & (flat[2 * i + 1] >= y0) & (flat[2 * i + 1] <= y1)
    return found


@jit
def in_ring(x: np.ndarray, y: np.ndarray, ring: np.ndarray) -> np.ndarray:
    """Even-odd. Edges are the outer loop, so that the inner one runs on vector instructions."""
    found = np.zeros(len(x), np.bool_)
    for j in range(len(ring)):
        px, py, qx, qy = ring[j - 1, 0], ring[j - 1, 1], ring[j, 0], ring[j, 1]
        if py != qy:
            slope = (qx - px) / (qy - py)
            for i in range(len(x)):
                found[i] ^= ((py > y[i]) != (qy > y[i])) & (x[i] < px + (y[i] - py) * slope)
    return found
