"""Reading workspace format 1, in which columns went by name and each variable held a note of how it was made."""

from typing import Any

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.document.document import Document
from geomatch.document.packed import Links
from geomatch.io.layer import Layer
from geomatch.steps.apply import apply
from geomatch.steps.weights import UseWeights
from geomatch.storage.version_1_rows import has_lost_rows

Json = dict[str, Any]  # unchecked here: the result is checked as version 2

_RELEASE = "0.1.0"
_METHOD_PARAMETERS = ("linkage", "fuzzifier", "floor", "start", "islands", "seed")


def migrated(old: Json, layer: Layer) -> Json:
    """The same workspace in version 2. Its names serve as the columns' identities, which may be any text."""
    variables = old["variables"]
    weights = old["weights"]
    columns: Json = {_id(name): {"name": name} for name in layer.table.column_names if name not in variables}
    for name, variable in variables.items():
        columns[_id(name)] = _variable(name, variable["role"], variable["made"], _gone(name, variables, layer))
    for name, style in old["styles"].items():
        columns.setdefault(_id(name), {"name": name})["style"] = style
    for name, group in old["memberships"].items():
        declared = {"columns": _ids(group["columns"]), "fuzzifier": group["fuzzifier"]}
        columns.setdefault(_id(name), {"name": name})["memberships"] = declared
    for name in old["indicators"]:
        columns.setdefault(_id(name), {"name": name})
    links = {"links": f"{len(layer)}:{weights['links']}"} if weights and "links" in weights else {}
    return {
        "ids": weights.get("ids") if weights else None,
        "columns": columns,
        "history": _history(old, layer),
        "indicators": _ids(old["indicators"]),
        "weight_by": _weighting(old["weight_by"], layer),
        "weights": weights and {"name": weights["name"], **links},
        "maps": [_map(spec) for spec in old["maps"]],
        "viewports": [spec["viewport"] for spec in old["maps"]],
        "reference": _optional(old["reference"]),
        **{key: old[key] for key in ("active", "linked", "matched", "palette")},
    }


def _id(name: str) -> str:
    """Never `area`, and with no equals sign, so that it can stand in a weighting and in a floor."""
    return "c" + name.encode(errors="replace").hex()


def _ids(names: list[str]) -> list[str]:
    return [_id(name) for name in names]


def _optional(name: str | None) -> str | None:
    return None if name is None else _id(name)


def _weighting(name: str | None, layer: Layer) -> str | None:
    """Version 1 reached a column called `area` in another letter case."""
    if name is None or name == "area":
        return name
    return _id(name if name in layer.table.column_names or name.lower() != "area" else "area")


def _gone(name: str, variables: Json, layer: Layer) -> dict[str, str]:
    """Identities, by name, for a variable's inputs that were deleted. A later variable of that name is a stranger."""
    made = variables[name]["made"]
    later = list(variables)[list(variables).index(name) :]
    inputs = [*made.get("variables", []), *(made[key] for key in ("origin", "target") if key in made)]
    return {
        input_name: f"gone{_id(input_name)}"
        for input_name in inputs
        if input_name in later or input_name not in layer.table.column_names
    }


def _variable(name: str, role: str, made: Json, gone: dict[str, str]) -> Json:
    def identity(input_name: str) -> str:
        return gone.get(input_name, _id(input_name))

    column: Json = {"name": name, "role": role}
    if role == "clustering" and "variables" in made:
        column["recipe"] = {
            "variables": [*map(identity, made["variables"])],
            "standardize": made.get("standardize", "z"),
        }
    if role == "match":
        column["matching"] = {
            "origin": identity(made["origin"]),
            "target": identity(made["target"]),
            "clusters": made["clusters"],
        }
    return column


def _map(old: Json) -> Json:
    kind = old["kind"]
    column = _optional(old["column"])
    others = _ids(old["others"])
    spec: Json = {"kind": kind, "borders": _optional(old["borders"])}
    if kind == "stability":
        return spec | {"indicators": others}
    if column is None:
        return spec | {"kind": "plain"}
    if kind == "clusters":
        return spec | {"indicator": column, "faded": old["faded"]}
    if kind == "disagreement":
        return spec | {"origin": column, "target": others[0]}
    if kind in ("sil", "gsil"):
        recipe = {"variables": others, "standardize": old["standardize"]}
        return spec | {"kind": "silhouettes", "indicator": column, "measure": kind, "recipe": recipe}
    return spec | {"variable": column}


def _history(old: Json, layer: Layer) -> list[Json]:
    """Version 1 kept no order of events, but for that of its variables. Settings therefore come last."""
    names = {_id(name): name for name in [*layer.table.column_names, *old["variables"]]}
    history: list[Json] = []

    def record(step: Json, *made: str) -> None:
        text = str([step, _ids(list(made))])
        used = {column: name for column, name in names.items() if column in text}
        history.append({"step": step, "version": _RELEASE, "made": _ids(list(made)), "names": used})

    record({"kind": "open", "source": {"name": layer.name}})
    known = [name for name in layer.table.column_names if name not in old["variables"]]
    weights = None
    lost_rows = has_lost_rows(old["variables"], layer)
    for name, variable in old["variables"].items():
        made = variable["made"]
        if variable["role"] == "membership" and made.get("indicator") in old["memberships"]:
            known.append(name)
            continue
        members = [m for m, other in old["variables"].items() if other["role"] == "membership"]
        members = [m for m in members if old["variables"][m]["made"].get("indicator") == name in old["memberships"]]
        step = _step(name, variable["role"], made, members, known, old)
        if step["kind"] == "cluster" and lost_rows:
            step = _unrecorded(f"{name}, apparently on more rows than the file has", made)
        if step["kind"] == "cluster" and made.get("weights", weights) != weights:
            weights = made["weights"]
            record(_weights_step(weights, old, layer))
        record(step, name, *members)
        history[-1]["names"] |= {column: was for was, column in _gone(name, old["variables"], layer).items()}
        known.append(name)
    for name, style in old["styles"].items():
        record({"kind": "style", "indicator": _id(name), **style})
    record({"kind": "choose_indicators", "indicators": _ids(old["indicators"])})
    if old["weights"] and old["weights"]["name"] != weights:
        record(_weights_step(old["weights"]["name"], old, layer))
    if old["weight_by"] is not None:
        record({"kind": "weigh", "by": _weighting(old["weight_by"], layer)})
    return history


def _weights_step(name: str, old: Json, layer: Layer) -> Json:
    if name in ("queen", "rook") or name.startswith("knn:"):
        return {"kind": "use_weights", "rule": name}
    if old["weights"] and old["weights"]["name"] == name and _are_the_samples(old["weights"], layer):
        return {"kind": "use_weights", "sample": "ceara"}
    return {"kind": "use_weights", "file": {"name": name}}


def _are_the_samples(weights: Json, layer: Layer) -> bool:
    """Whether the stored links are those that come with Ceará, and not just named like them."""
    if weights["name"] != "ceara_queen.gal" or "links" not in weights:
        return False
    try:
        bundled = apply(Document.of(layer), UseWeights(sample="ceara")).graph()
        return bool(np.array_equal(bundled.pairs(), Links(len(layer), weights["links"]).graph.pairs()))
    except GeomatchError:
        return False


def _step(name: str, role: str, made: Json, members: list[str], known: list[str], old: Json) -> Json:
    """The step that made a variable, where all of it is known.

    It is not where an input is gone or was made later under the same name, or has labels marked as not clustered:
    version 1 did not record whether they were marked at the time.
    """
    floor_column = str(made.get("floor", "")).rpartition("=")[0]
    inputs = [made[key] for key in ("origin", "target", "start") if key in made]
    inputs += [*made.get("variables", []), *made.get("memberships", []), *filter(None, [floor_column])]
    sure = all(input_name in known and not old["styles"].get(input_name, {}).get("ignored") for input_name in inputs)
    if sure and role == "clustering" and "method" in made and _has_its_memberships(name, made, members):
        method = {key: made[key] for key in _METHOD_PARAMETERS if key in made}
        method |= {"start": _id(made["start"])} if "start" in made else {}
        method |= {"floor": f"{_id(floor_column)}={made['floor'].rpartition('=')[2]}"} if floor_column else {}
        k = [] if made["method"] == "maxp" or "start" in made else [made["k"]]
        settings = {"variables": _ids(made["variables"]), "k": k, "standardize": made["standardize"], "name": name}
        return {"kind": "cluster", "method": {"kind": made["method"], **method}, **settings}
    if sure and role == "clustering" and "memberships" in made:
        declared = {"columns": _ids(made["memberships"]), "fuzzifier": made["fuzzifier"]}
        return {"kind": "declare_memberships", **declared, "name": name}
    if sure and role == "match":
        return {"kind": "match", **_variable(name, role, made, {})["matching"], "name": name}
    if sure and role == "disagreement":
        spec = {"kind": "disagreement", "origin": _id(made["origin"]), "target": _id(made["target"])}
        return {"kind": "save_values", "map": spec, "name": name}
    return _unrecorded(name, made)


def _unrecorded(what: str, made: Json) -> Json:
    how = "; ".join(f"{key}: {', '.join(map(str, v)) if isinstance(v, list) else v}" for key, v in made.items())
    return {"kind": "unrecorded", "description": f"Make {what} ({how})"}


def _has_its_memberships(name: str, made: Json, members: list[str]) -> bool:
    """Whether running it again would give the same columns: none has been renamed or deleted."""
    return members == [f"{name}_u{i + 1}" for i in range(made["k"] if made["method"] == "fcm" else 0)]
