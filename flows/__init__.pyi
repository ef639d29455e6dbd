from .orchestration.flows import backfill_segments as backfill_segments
from .orchestration.flows import score_customers as score_customers
from .orchestration.flows import segment_customers as segment_customers
