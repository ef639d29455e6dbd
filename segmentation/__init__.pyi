from .cluster.estimators import FuzzyCMeans as FuzzyCMeans
from .cluster.estimators import KMeans as KMeans
from .cluster.estimators import KMedoids as KMedoids
from .cluster.estimators import MiniBatchKMeans as MiniBatchKMeans
from .cluster.estimators import SoftKMeans as SoftKMeans
from .cluster.search import sweep as sweep
from .errors import InputError as InputError
from .errors import SegmentryError as SegmentryError
from .flows.configuring import init as init
from .flows.exporting import export as export
from .flows.querying import query as query
from .flows.querying import runs as runs
from .flows.reporting import rename as rename
from .flows.reporting import report as report
from .flows.running import backfill as backfill
from .flows.running import demo as demo
from .flows.running import run as run
from .flows.running import segment as segment
from .flows.scheduling import schedule as schedule
from .flows.scoring import score as score
from .selection.choice import choose_k as choose_k
from .selection.gap import gap_statistic as gap_statistic
from .selection.indices import calinski_harabasz_score as calinski_harabasz_score
from .selection.indices import davies_bouldin_score as davies_bouldin_score
from .selection.silhouette import silhouette_score as silhouette_score
from .store.models import load as load

__version__: str
