"""A user's axes in the coordinates of the map that is drawn on them."""

from copy import copy

from matplotlib.transforms import Affine2D

from geomatch.render.maps.camera import Camera
from geomatch.render.sheet import Sheet


def on_ground(sheet: Sheet, camera: Camera, x: float, y: float) -> Sheet:
    """Give the axes the coordinates of the map whose top left is at (x, y) on the sheet.

    What is painted on the result moves with the ground when their limits change.
    """
    width, height = sheet.size
    left, top = camera.to_world(-x, -y)
    right, bottom = camera.to_world(width - x, height - y)
    sheet.axes.set(xlim=(left, right), ylim=(bottom, top), aspect=camera.scale_y / camera.scale_x)
    ground = copy(sheet)
    ground.page = Affine2D().scale(1 / camera.scale_x, -1 / camera.scale_y).translate(left, top) + sheet.axes.transData
    ground.clips_text = True
    return ground


def following_limits(
    sheet: Sheet, place: tuple[float, float, int, int], width: int, height: int, ratio: float
) -> Camera:
    """For a picture of this size, of the ground that the axes' limits now put at a `place` on the sheet."""
    x, y, across, down = place
    corners = sheet.page.transform([(x, y), (x + across, y + down)])
    (left, top), (right, bottom) = sheet.axes.transData.inverted().transform(corners).tolist()
    return Camera(width, height, left, top, width / (right - left), height / (top - bottom), ratio)
