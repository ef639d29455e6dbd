"""The list of runs, and the front page of a run's markets."""


def test_the_index_leads_to_every_run_with_the_latest_first(visit, shop):
    page = visit(shop.path / "reports" / "index.html")
    rows = page.locator(".runs tbody tr").all_inner_texts()
    stored = shop.ask("select run_id, customers, k from runs order by run_id desc")
    for text, (run_id, customers, k) in zip(rows, stored, strict=True):
        assert all(part in text for part in (f"Run {run_id}", f"{customers:,}", f"{k} segments"))
    assert ["current" in text for text in rows] == [True, False, False]
    page.click("a:has-text('Run 2')")
    assert page.inner_text("footer").startswith("Run 2,")


def test_the_front_page_links_each_market_and_explains_the_one_that_failed(visit, markets):
    page = visit(markets.report)
    [(failed, problem)] = markets.ask("select market, problem from runs where problem is not null")
    row = page.locator(".runs tr", has_text=failed)
    assert problem in row.inner_text()
    assert row.locator("a, i").count() == 0
    assert page.locator(".runs a").count() == 2

    page.click("a:text-is('France')")
    [(ids,)] = markets.ask("select list(segment_id) from segments where market = 'France'")
    shown = page.eval_on_selector_all("[data-segment]", "all => all.map(r => +r.dataset.segment)")
    assert sorted(shown) == sorted(ids)
    assert "France" in page.inner_text(".eyebrow")
