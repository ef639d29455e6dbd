"""The evidence for each K, and what the rule made of it, as the columns of a table."""

from collections.abc import Iterable

import numpy as np

from segmentry.cluster.threads import parallel_map
from segmentry.selection.evidence import Evidence
from segmentry.selection.picks import Columns, bends
from segmentry.selection.rule import ChoiceRule
from segmentry.selection.thresholds import Criterion


def tabulate(evidence: Iterable[Evidence], rule: ChoiceRule) -> Columns:
    """One row a K, in rising order."""
    rows = sorted(evidence, key=lambda found: found.k)
    # The highest Ks take longest, so they go first and the threads finish together.
    weakest = parallel_map(lambda found: found.stability.weakest, rows[::-1])[::-1]
    ks, wcss = np.array([row.k for row in rows]), np.array([row.fit.wcss for row in rows])
    columns = {
        "silhouette": [row.silhouette for row in rows],
        "silhouette_se": [row.silhouette_se for row in rows],
        "gap": [row.gap for row in rows],
        "gap_se": [row.gap_se for row in rows],
        "davies_bouldin": [row.davies_bouldin for row in rows],
        "calinski_harabasz": [row.calinski_harabasz for row in rows],
        "stability": weakest,
        "stability_se": [row.stability.error for row in rows],
        "smallest_share": [row.smallest_share for row in rows],
        "passed": [", ".join(test for test in Criterion if rule.passes(row, test)) for row in rows],
        "ruled_out_by": [rule.ruled_out_by(row) for row in rows],
    }
    arrays = {name: np.array(values) for name, values in columns.items()}
    return {"k": ks, "wcss": wcss, "elbow": bends(ks, wcss), **arrays}
