import shutil

import pytest

from geomatch.storage import stored
from geomatch.storage.journal import Journal
from geomatch.storage.saving import write
from tests.support import DATA, done, snapshot


def same(a, b):
    texts = [stored.to_json(one.state, one.layer) for one in (a, b)]
    return a.table().equals(b.table()) and texts[0] == texts[1] and a.layer.geometry == b.layer.geometry


def test_recovered_work_is_whole_without_its_source_and_can_be_saved_in_place(tmp_path):
    path = shutil.copy(DATA / "format_1.gpkg", tmp_path / "a.gpkg")
    document = done(done(snapshot(path), "rename", column="CL", to="Fuzzy"), "delete", column="SELECTED")
    document = done(done(document, "subset", where="u > 1"), "cluster", method="schc", variables="u,v", k=3)
    before = path.read_bytes()
    Journal(tmp_path / "journal").write(document)
    assert path.read_bytes() == before
    path.unlink()
    recovered = Journal(tmp_path / "journal").read()
    assert same(recovered, document)
    path.write_bytes(before)
    write(recovered, path)
    assert snapshot(path).table().to_pydict() == document.table().to_pydict()


@pytest.mark.parametrize("columns", [["u"], ["u", "geometry"], ["geometry"]])
def test_a_change_writes_only_what_is_new_and_clearing_leaves_nothing(grid, tmp_path, columns):
    def files():
        return {path.name: path.stat().st_mtime_ns for path in journal.folder.glob("*.arrow")}

    journal, first = Journal(tmp_path / "journal"), done(snapshot(grid[columns]), "derive", name="a", expression="1")
    assert journal.unsaved() is None
    journal.write(first)
    before = files()
    journal.write(second := done(first, "derive", name="b", expression="a + 1"))
    assert before.items() < files().items() and len(files()) == 3
    assert same(journal.read(), second) and journal.unsaved().variables == ["a", "b"]
    journal.write(first)
    assert files() == before
    journal.write(second)
    assert same(journal.read(), second)
    journal.clear()
    assert not list(tmp_path.iterdir())
