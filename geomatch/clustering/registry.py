"""The methods. The dialog, the command line and the API are all built from this list."""

from geomatch.clustering.method import Method
from geomatch.clustering.methods import azp, fcm, gmm, hdbscan, hierarchical, kmeans, maxp, redcap, schc, skater
from geomatch.core.errors import GeomatchError, listed

_OFFERED: tuple[type[Method], ...] = (
    kmeans.KMeans,
    hierarchical.Hierarchical,
    fcm.FuzzyCMeans,
    gmm.GaussianMixture,
    hdbscan.Hdbscan,
    schc.Schc,
    skater.Skater,
    redcap.Redcap,
    azp.Azp,
    maxp.MaxP,
)
METHODS = {method.kind: method for method in _OFFERED}
PARAMETERS = {name: parameter for method in _OFFERED for name, parameter in method.parameters().items()}


def method_named(name: str) -> type[Method]:
    """The method of that name, in any letter case and with or without its hyphen."""
    method = METHODS.get(name.lower().replace("-", "").strip())
    if method is None:
        raise GeomatchError(f"There is no method “{name}”. Choose from {listed(METHODS)}.")
    return method
