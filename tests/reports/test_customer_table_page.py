"""The page of a customer table says only what its columns can tell."""

import re

import numpy as np
import pandas as pd

from segmentry import segment


def table(*columns):
    """Three groups, of which the first is high on the first column only, and so on."""
    random = np.random.default_rng(0)
    levels = np.repeat(np.eye(3, len(columns)), [60, 150, 90], axis=0)
    return pd.DataFrame(50 + 40 * levels + random.normal(size=levels.shape), columns=columns)


def words(page):
    return " ".join(
        re.sub(r"<style.*?</style>|<script.*?</script>|<.*?>", " ", page, flags=re.S).split()
    )


def test_the_first_screen_leads_with_those_who_spend_most():
    result = segment(table("MntWines", "height", "weight"), k=3)
    [name] = result.segments.query("customers == 60")["name"]
    page = words(result.to_html())
    assert name.startswith("High spending on wines")
    assert f"{name} (20% of customers) spend the most, going by MntWines." in page
    assert re.search(rf"What to do next \d {name}", page)


def test_without_spending_the_page_says_that_it_cannot_know_and_gives_no_action():
    page = words(segment(table("depth", "height", "width"), k=3).to_html())
    assert "cannot say which segment matters most" in page
    assert "do not say what to do" in page
    assert not re.search(r"\b(Action|None)\b", page)


def test_a_card_shows_its_members_by_the_features_of_its_name_and_rule(shared):
    result = segment(shared / "customers" / "CC_GENERAL.csv", k=5)
    cards = re.findall(r'<article id="segment-[1-9].*?</article>', result.to_html(), re.S)
    segments = result.segments.query("segment_id > 0").itertuples()
    for row, card in zip(segments, cards, strict=True):
        heads = re.findall(r'<th scope="col"[^>]*>(.*?)</th>', card)[1:]
        shown = {re.sub(r"<.*?>", "", head).upper().replace(" ", "_") for head in heads}
        assert shown
        assert shown <= set(re.findall(r"(\w+) is ", row.rule))
