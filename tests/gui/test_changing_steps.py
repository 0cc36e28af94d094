"""Changing the history through the window."""

import numpy as np
import pytest

import geomatch
from tests.gui.test_steps import derive, reopen


def add(ui, name, expression):
    derive(ui, name, expression)
    ui.press("Add")


def texts(dialog):
    from PySide6.QtWidgets import QLabel

    return " ".join(label.text() for label in dialog.findChildren(QLabel))


def test_one_dialog_changes_a_step_and_one_undo_takes_it_back(squares, grid):
    add(squares, "x", "pop")
    squares.make_clusters(["kmeans"], ["u", "x"], k=3)
    before = squares.document.state
    dialog = reopen(squares, 1)
    assert "Will run again: k-means, k = 3 (step 3)" in texts(dialog)
    squares.type(dialog.text, "log(pop)")
    squares.click(dialog.ok)
    expected = geomatch.cluster(grid.assign(x=np.log(grid["pop"])), "kmeans", "u,x", 3)
    assert squares.values("x") == pytest.approx(np.log(grid["pop"]).tolist())
    assert squares.values("CL_kmeans_k3") == expected.CL.tolist()
    assert squares.document.state.maps == before.maps
    squares.keys("Ctrl+Z")
    assert squares.document.state == before


def hold_a_change(squares):
    add(squares, "x", "u")
    squares.make_clusters(["kmeans"], ["x"], k=3)
    add(squares, "first", "CL_kmeans_k3 == 1")
    dialog = reopen(squares, 1)
    squares.type(dialog.text, "code % 5")
    squares.click(dialog.ok)


def test_a_step_that_cannot_follow_asks_and_goes_on(squares):
    hold_a_change(squares)
    assert "held at Derive first" in texts(squares.dialog)
    assert "Choose a cluster" in squares.press("Go On").error.text()
    squares.choose(squares.dialog.choice, "Use cluster 2 in its place")
    squares.press("Go On")
    assert squares.values("first") == [int(label == 2) for label in squares.values("CL_kmeans_k3")]


def test_a_step_that_cannot_follow_can_be_left_out(squares):
    hold_a_change(squares)
    squares.choose(squares.dialog.choice, "Leave out this step, and what uses its variables")
    squares.press("Go On")
    assert squares.variables == ["x", "CL_kmeans_k3"]


def test_remove_lists_what_goes_with_a_step(squares):
    add(squares, "x", "u")
    add(squares, "y", "x + 1")
    add(squares, "z", "v")
    view = squares.view("history")
    squares.click(view.list.viewport(), view.list.visualItemRect(view.list.item(1)).center())
    dialog = squares.press("Remove…", view)
    assert "Derive y = x + 1 (step 3)" in texts(dialog)
    squares.click(dialog.ok)
    assert squares.variables == ["z"]


def test_a_join_is_changed_to_the_file_as_it_is_now(squares, grid):
    grid[["code"]].assign(extra=grid.u).to_csv("more.csv", index=False)
    geomatch.open(grid).join("more.csv", on="code").derive("twice", "extra * 2").save("joined.gpkg")
    grid[["code"]].assign(extra=grid.v).to_csv("more.csv", index=False)
    squares.open("joined.gpkg")
    reopen(squares, 1)
    squares.give_path("more.csv")
    squares.click(squares.dialog.ok)
    assert squares.variables == ["extra", "twice"]
    assert squares.values("twice") == pytest.approx((grid.v * 2).tolist())


def test_a_step_before_a_dissolve_is_changed_on_its_source(squares, grid):
    grid.to_file("source.gpkg")
    geomatch.open("source.gpkg").cluster("schc", "u,v", 2).dissolve("CL", "pop").save("regions.gpkg")
    squares.open("regions.gpkg")
    dialog = reopen(squares, 1)
    squares.type(dialog.settings["k"], "4")
    squares.type(dialog.files[0], "source.gpkg")
    squares.click(dialog.ok)
    expected = geomatch.open(grid).cluster("schc", "u,v", 4).dissolve("CL", "pop").frame
    assert squares.values("pop_sum") == expected.pop_sum.tolist()
