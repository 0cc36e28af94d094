"""Writes palettes.json: python resources/make_palettes.py

Each palette starts from chosen colours. Every further one is the farthest, in Oklab, from those before it and from
the greys and the white that the maps use for rows without a cluster.
"""

import json
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgb

SIZE = 128
RESERVED = ["#ffffff", "#c9ccd1", "#8f9399", "#1d2026"]
STANDARD = (
    "#3b74c4 #f58f29 #3fa34d #d93b3b #9467cf #f7ce2e #4cc6e0 #f291c4 #8a5a3a #a8e08a #12706b #9c1f6b "
    "#2c3e8c #a39a1e #f9bf9b #2fc4a0 #d34fb8 #a9b4f5 #4d6a1e"
)
OKABE_ITO = "#0072b2 #e69f00 #009e73 #d55e00 #cc79a7 #f0e442 #56b4e9"
# Machado, Oliveira and Fernandes (2009), severity 1, on linear RGB.
PROTAN = [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]]
DEUTAN = [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]]
# Ottosson (2020).
TO_LMS = [
    [0.41222147, 0.53633254, 0.05144599],
    [0.2119035, 0.68069955, 0.10739696],
    [0.08830246, 0.28171884, 0.6299787],
]
TO_LAB = [
    [0.21045426, 0.79361779, -0.00407205],
    [1.9779985, -2.42859221, 0.45059371],
    [0.02590404, 0.78277177, -0.80867577],
]


def oklab(rgb, eye):
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return np.cbrt(np.clip(linear @ np.transpose(eye), 0, 1) @ np.transpose(TO_LMS)) @ np.transpose(TO_LAB)


def extended(start, eyes):
    pool = np.array(list(product(np.arange(15, 256, 12) / 255, repeat=3)))
    lab = oklab(pool, np.eye(3))
    chroma = np.hypot(lab[:, 1], lab[:, 2])
    pool = pool[(lab[:, 0] > 0.42) & (lab[:, 0] < 0.86) & (chroma > 0.05) & (chroma < 0.16)]
    seen, nearest = [oklab(pool, eye) for eye in eyes], np.full(len(pool), np.inf)
    colours = RESERVED + start.split()
    for i in range(len(RESERVED) + SIZE):
        if i == len(colours):
            colours.append(to_hex(pool[nearest.argmax()]))
        for eye, points in zip(eyes, seen, strict=True):
            nearest = np.minimum(nearest, np.linalg.norm(points - oklab(np.array(to_rgb(colours[i])), eye), axis=1))
    return colours[len(RESERVED) :]


def ramp(name, stops):
    return [to_hex(colormaps[name](stop)) for stop in stops]


if __name__ == "__main__":
    palettes = {
        "standard": extended(STANDARD, [np.eye(3)]),
        "colour_blind": extended(OKABE_ITO, [np.eye(3), PROTAN, DEUTAN]),
        "sequential": ramp("viridis_r", np.linspace(0.02, 0.98, 21)),
        "diverging": ramp("RdBu", [0.05, 0.18, 0.3, 0.42, 0.58, 0.7, 0.82, 0.95]),
    }
    Path(__file__).with_name("palettes.json").write_text(json.dumps(palettes) + "\n")
