from pathlib import Path

from tests.io.test_whole_or_refused import esri


def test_the_window_asks_before_it_opens_a_part_of_a_download(ui):
    Path("a.json").write_text(esri({"CL": "Integer"}, [[1], [2]], exceededTransferLimit=True))
    dialog = ui.open("a.json")
    assert "only the first 2 rows" in dialog.error.text() and "`" not in dialog.error.text()
    ui.click(dialog.text.partial, (8, dialog.text.partial.height() / 2))
    ui.press("Open")
    assert ui.values("CL") == [1, 2]
