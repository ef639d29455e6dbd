"""Customer segments from a shop's orders.

Each public name loads on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "FuzzyCMeans": "cluster.estimators",
    "InputError": "errors",
    "KMeans": "cluster.estimators",
    "KMedoids": "cluster.estimators",
    "MiniBatchKMeans": "cluster.estimators",
    "SegmentryError": "errors",
    "SoftKMeans": "cluster.estimators",
    "calinski_harabasz_score": "selection.indices",
    "choose_k": "selection.choice",
    "davies_bouldin_score": "selection.indices",
    "gap_statistic": "selection.gap",
    "load": "store.models",
    "segment": "flows.result",
    "silhouette_score": "selection.silhouette",
    "sweep": "cluster.search",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
