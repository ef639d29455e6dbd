"""Reading a source on all of a cluster's workers, where it can be divided."""

import logging
from dataclasses import replace
from functools import partial

from segmentry.errors import SegmentryError
from segmentry.flows.runners import Runner
from segmentry.settings.job import Job
from segmentry.sources.customer_data import Customers
from segmentry.sources.readers.opening import are_divisible, name_of
from segmentry.sources.reading import open_source
from segmentry.sources.shares.combining import combine
from segmentry.sources.shares.peers import IndivisibleError, Peers
from segmentry.sources.shares.share import Share

_log = logging.getLogger(__name__)


def read_in_shares(job: Job, runner: Runner) -> Customers | None:
    """What one machine would read, or None if one machine has to."""
    with runner.peers() as everyone:
        if len(everyone) < 2 or job.settings.join or not are_divisible(job.sources):
            return None
        calls = [partial(read_share, job.anchored(), peers) for peers in everyone]
        results = [result() for result in runner.start(calls)]
    shares = [own for own in results if isinstance(own, Customers)]
    if len(shares) == len(results):
        return replace(combine(shares), source=name_of(job.sources))
    reason = max(own for own in results if isinstance(own, str)) or "a worker was lost"
    _log.warning("Reading %s on this machine alone, because %s.", name_of(job.sources), reason)
    return None


def read_share(job: Job, peers: Peers) -> Customers | str:
    """One worker's customers, or why it gave up: nothing, if only because another did."""
    share = Share(peers)
    try:
        with peers.joined(), open_source(list(job.sources), job.settings, share=share) as source:
            customers = source.customers(with_orders=True, with_sales=True)
            share.finish()
            return customers
    except IndivisibleError as error:
        return str(error)
    except SegmentryError:  # If the source is at fault, one machine finds that too, and says how.
        return "a worker could not read its part"
