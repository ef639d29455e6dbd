from dataclasses import astuple

import numpy as np

from segmentry.lineage.history import PreviousRun
from segmentry.lineage.matching import ABSENT, assign_colours, match_segments
from segmentry.lineage.moves import count_migrations


def match(*blocks):
    """Each block is (customers, by the old model, in the last run, new label)."""
    sizes, *views = np.array(blocks).T
    by_old_model, last_run, labels = (np.repeat(view, sizes) for view in views)
    found = match_segments(np.unique(by_old_model), by_old_model, last_run, labels, max(labels) + 1)
    return found.inherited, {(link.change, link.old_id, link.new_label) for link in found.links}


def test_ids_follow_the_customers_and_not_the_labels():
    assert match((50, 4, 4, 1), (40, 7, 7, 0), (3, 7, 7, 1))[0] == [7, 4]


def test_the_larger_part_of_a_split_keeps_the_id():
    inherited, links = match((60, 1, 1, 1), (40, 1, 1, 0))
    assert inherited == [None, 1]
    assert links == {("continued", 1, 1), ("split", 1, 0)}


def test_the_smaller_part_of_a_merger_gives_up_its_id():
    assert match((70, 1, 1, 0), (30, 2, 2, 0))[1] == {("continued", 1, 0), ("merged", 2, 0)}


def test_a_large_new_group_does_not_take_its_neighbours_id():
    inherited, links = match((100, 1, 1, 0), (300, 1, ABSENT, 1))
    assert inherited == [1, None]
    assert ("appeared", None, 1) in links


def test_a_segment_that_scatters_ends():
    kept = [(90, id_, id_, id_ - 1) for id_ in (1, 2, 3)]
    assert ("ended", 4, None) in match(*kept, *((10, 4, 4, label) for label in range(3)))[1]


def test_a_new_segment_takes_an_unused_colour_or_else_the_one_free_longest():
    assert assign_colours([1, 5], {1: 1, 2: 0}) == {1: 1, 5: 2}
    assert assign_colours([1, 11], {id_: id_ - 1 for id_ in range(10, 0, -1)}) == {1: 0, 11: 1}


def test_moves_are_put_down_to_behaviour_or_to_the_model():
    before, old_model, now = np.array([[1, 1, 1, ABSENT], [1, 2, 1, 2], [1, 2, 2, 2]])
    rows = count_migrations(None, PreviousRun(before, {1: 5}), now, old_model)
    assert {astuple(row)[:5] for row in rows} == {
        (1, 1, 1, 0, 0),
        (1, 2, 2, 1, 1),
        (None, 2, 1, 0, 0),
        (1, None, 2, 0, 0),
    }
