"""QGIS opens a file and draws a map of each column. `benchmarks.window` runs this with the Python that has QGIS.

Usage: /usr/bin/python3 -I qgis_opening.py FILE PIXELS OUTLINE COLUMN...  It prints the seconds of six runs, as JSON.
"""

import json
import os
import sys
import time

from qgis import core
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QColor


def coloured_layer(path, column, outline):
    layer = core.QgsVectorLayer(path, column, "ogr")
    categories = []
    for i, label in enumerate(layer.uniqueValues(layer.fields().indexOf(column))):
        symbol = core.QgsFillSymbol.createSimple({"outline_style": outline, "outline_width": "0"})
        symbol.setColor(QColor.fromHsv(i * 47 % 360, 200, 200))
        categories.append(core.QgsRendererCategory(label, symbol, str(label)))
    layer.setRenderer(core.QgsCategorizedSymbolRenderer(column, categories))
    return layer


def started_map(layer, pixels):
    settings = core.QgsMapSettings()
    settings.setLayers([layer])
    settings.setOutputSize(QSize(pixels, pixels))
    settings.setExtent(layer.extent())
    settings.setFlag(core.QgsMapSettings.UseRenderingOptimization)
    job = core.QgsMapRendererParallelJob(settings)
    job.start()
    return job


def opening(path, pixels, outline, *columns):
    """The maps are drawn at the same time, each on its own thread."""
    start = time.perf_counter()
    layers = [coloured_layer(path, column, outline) for column in columns]
    jobs = [started_map(layer, int(pixels)) for layer in layers]
    for job in jobs:
        job.waitForFinished()
    images = [job.renderedImage() for job in jobs]
    seconds = time.perf_counter() - start
    for image in images:
        assert len({image.pixel(i, i) for i in range(image.width())}) > 2, "The map is blank."
    return seconds


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    os.environ["CPL_LOG"] = os.devnull  # an older GDAL warns of the GeoPackage's version at each opening
    application = core.QgsApplication([], False)
    application.initQgis()
    print(json.dumps([opening(*sys.argv[1:]) for _ in range(6)]))
    application.exitQgis()
