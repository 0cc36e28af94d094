"""The whole text and JSON of every command, and of each in the manual, against what is kept in tests/data/pinned.

After a change that is meant, run this file with GEOMATCH_PIN=1, and read the difference.
"""

import json
import os
import re
import shlex

import pytest

from geomatch.version import VERSION
from tests.support import DATA, ROOT, command

ON = "--variables PctPov,PctBach,PctRural"
NO_JSON = ("dissolve", "overlay", "plot", "report", "save")
SESSIONS = {
    "comparing": [
        "compare --sample ceara",
        "compare --sample ceara --indicators CLkm,CLskat --ignore 1 --indices ari,nid,ami,v,homogeneity,completeness",
        "compare --sample ceara --indicators CLkm,CLskat,CLazp --weight-by area --chance --draws 39",
        "compare --sample ceara --indicators CLkm,CLskat --where 'CLhc < 3'",
        "match --sample ceara --origin CLskat --target CLkm --cluster 2,3 --ignore 4 --weight-by area",
        "renumber --sample ceara --indicator CLkm --reference CLskat -o renumbered.gpkg",
        "weights --sample ceara --weights knn:4",
        "validate --sample ceara --indicator CLkm",
    ],
    "clustering": [
        f"cluster --sample georgia --method kmeans,fcm,gmm,hierarchical {ON} -k 3 -o g.gpkg",
        f"cluster g.gpkg --method hdbscan {ON} -o g.gpkg",
        f"cluster g.gpkg --method redcap {ON} -k 2..3 --components 2 --floor TotPop90=10% --name R -o g.gpkg",
        "validate g.gpkg --indicator CL_fcm",
        "validate g.gpkg --indicator R_k3 --sample-rows 40",
        "validate g.gpkg --memberships CL_gmm_u1,CL_gmm_u2,CL_gmm_u3 --variables PctPov --standardize range",
        "profile g.gpkg --indicator CL_kmeans --weight-by TotPop90 --outcomes PctEld,PctPov --save-names -o g.gpkg",
        f"sweep g.gpkg --method schc {ON} -k 2..4 --robustness 3 --sample-rows 60",
        "history g.gpkg",
    ],
}
for page in sorted((ROOT / "docs").glob("*.md")):
    if lines := re.findall(r"^\$ geomatch (.*)$", page.read_text(encoding="utf-8"), re.M):
        SESSIONS[f"manual_{page.stem}"] = lines


def rounded(text):
    """To the digits that are the same on every processor."""
    return json.dumps(json.loads(text, parse_float=lambda number: round(float(f"{float(number):.7g}"), 9) + 0.0))


def without_output(arguments):
    """The same command, which saves nothing."""
    kept = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not {word, before} & {"-o", "--script", "--key", "--table"}
    ]
    return [word for word in kept if word not in ("--name-clusters", "--save-names")]


@pytest.mark.parametrize("session", SESSIONS)
def test_commands_print_what_is_pinned(session, in_tmp, capsys):
    printed = []
    for line in SESSIONS[session]:
        arguments = shlex.split(line)
        printed.append(f"$ geomatch {line}\n")
        if arguments[0] not in NO_JSON:
            assert command([*without_output(arguments), "--json"]) == 0
            printed.append(f"JSON: {rounded(capsys.readouterr().out)}\n")
        assert command(arguments) == 0
        text, notes = capsys.readouterr()
        printed += [text, *(f"Note: {note}\n" for note in notes.splitlines()), "\n"]
    transcript = "".join(printed).replace(VERSION, "VERSION")
    pinned = DATA / "pinned" / f"{session}.txt"
    if os.environ.get("GEOMATCH_PIN"):
        pinned.write_text(transcript, encoding="utf-8")
    assert transcript == pinned.read_text(encoding="utf-8")
