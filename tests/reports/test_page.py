"""What the page says is what the database holds."""

import re
import shutil

import duckdb
import pandas as pd
import pytest

from segmentry.errors import InputError
from segmentry.reports.page import render_report
from segmentry.reports.places import PagePlace

MARKUP = "<img src=x onerror=alert(1)></script>\"'$a$ {{ 1 }} &amp;"


def figure(text):
    return float(re.search(r"-?[\d,]+(\.\d+)?", text)[0].replace(",", ""))


def test_the_table_and_cards_match_the_database(visit, shop):
    page = visit(shop.report)
    rows = shop.ask("""
        select segment_id, name, description, action, rule, rule_accuracy, customers,
            customer_share, revenue_share, stability,
            (select [median(spending), median(frequency), median(recency)]
            from current_customers where segment_id = own.segment_id)
        from current_segments as own where segment_id > 0""")
    assert len(rows) == 6
    for id_, *words, accuracy, customers, share, revenue_share, stability, medians in rows:
        cells = [*map(figure, page.locator(f"[data-segment='{id_}'] td").all_inner_texts()[:6])]
        assert cells[:3] == pytest.approx([customers, share * 100, revenue_share * 100], abs=0.99)
        assert cells[3:6] == pytest.approx(medians, rel=0.005)
        card = page.locator(f"#segment-{id_}").inner_text()
        assert figure(card.partition("Stability")[2]) == pytest.approx(stability, abs=0.0051)
        assert all(text in card for text in words)
        assert figure(card.partition("Fits")[2]) == pytest.approx(accuracy * 100, abs=1)


def test_the_headline_is_true_of_the_most_valuable_segments(visit, shop):
    said = re.fullmatch(
        r"(\d+)% of customers brought (\d+)% of revenue", visit(shop.report).inner_text("h1")
    )
    assert pytest.approx(tuple(map(int, said.groups())), abs=1) in shop.ask("""
        select 100 * sum(customer_share) over best, 100 * sum(revenue_share) over best
        from current_segments window best as (order by revenue / customers desc)""")


def test_the_reconciliation_leads_from_the_source_to_the_segments(visit, shop, demo_orders):
    [(rows, amount)] = shop.ask(f"select count(*), sum(amount) from '{demo_orders}'")
    [(spending,)] = shop.ask("select sum(spending) from current_customers")
    lines = {
        row.locator("th").first.inner_text(): [*map(figure, row.locator("td").all_inner_texts())]
        for row in visit(shop.report).locator("#reconciliation tbody tr:not(.heads)").all()
    }
    left_out = sum(line[1] for label, line in lines.items() if label.startswith("Left out"))
    assert lines["In the source"] == pytest.approx([rows, float(amount)], abs=0.005)
    assert lines["Counted"][1] == lines["In the segments"][1] == round(spending, 2)
    assert left_out + spending == pytest.approx(float(amount), abs=0.01)


def test_each_segments_balance_leads_from_the_run_before_to_this_one(visit, shop):
    page = visit(shop.path / "reports" / "run-2.html")
    stored = shop.ask("""
        select old.customers, new.customers, new.revenue - old.revenue
        from segments as old join segments as new using (segment_id)
        where old.run_id = 1 and new.run_id = 2 and segment_id > 0 order by segment_id""")
    rows = page.locator(".balances tbody tr").all()
    assert len(stored) >= 3
    for row, (old, new, revenue) in zip(rows, stored, strict=False):
        texts = [t.replace("\N{MINUS SIGN}", "-") for t in row.locator("td").all_inner_texts()]
        before, *changes, now, money = [figure(t) if t[-1].isdigit() else 0 for t in texts]
        assert (before, before + sum(changes), now) == (old, new, new)
        assert money == pytest.approx(revenue, abs=0.5)


def test_a_rerun_of_one_day_is_not_taken_for_behaviour(visit, folder, demo_orders):
    made = folder().do("run", demo_orders, "--k", 2).do("run", demo_orders, "--k", 3)
    page = visit(made.report)
    assert "not from what customers did" in page.inner_text(".changes")
    assert not re.search("behaviour|owards|over time", page.inner_text("#movement"))


def test_breakdowns_match_the_customers(visit, shop):
    shares = shop.ask("""
        select segment_id, 100 * avg((country = 'Germany')::int)
        from current_customers group by 1""")
    row = visit(shop.report).locator("#breakdowns tr", has_text="Germany")
    for id_, share in shares:
        assert figure(row.locator(f"[data-key='{id_}']").inner_text()) == pytest.approx(
            share, abs=1
        )


def test_a_category_is_shown_by_everyone_who_bought_it(visit, shop, demo_orders):
    [(bought, spent)] = shop.ask(f"""
        select
            100 * count(distinct customer_id) filter (lines.category = 'Kitchen' and amount > 0)
                / count(distinct customer_id),
            100 * sum(amount) filter (lines.category = 'Kitchen') / sum(amount)
        from '{demo_orders}' as lines join current_customers using (customer_id)
        where segment_id = 1""")
    page = visit(shop.report)
    cells = page.locator("#mix tr", has_text="Kitchen").locator("[data-key='1']")
    assert [*map(figure, cells.all_inner_texts())] == pytest.approx([spent, bought], abs=1)
    assert "Kitchen" not in page.inner_text("#breakdowns")
    assert "Home" in page.inner_text(".favourites")  # Those who pay less lean towards it.


def test_the_cohorts_mark_the_first_month_and_the_unfinished_one(visit, shop):
    page = visit(shop.path / "reports" / "run-2.html")
    stored = shop.ask("""
        select list(100 * buyers / customers order by age) from cohorts
        where run_id = 2 and age > 0 group by cohort order by cohort""")
    rows = page.locator(".cohorts").first.locator("tbody tr")
    labels = rows.locator("th").all_inner_texts()
    assert [label for label in labels if "\N{DAGGER}" in label] == labels[:1]
    shown = rows.nth(labels.index("Jul 2025")).locator("td:not(.size)").all_inner_texts()
    assert [*map(figure, shown)] == pytest.approx(stored[-4][0], abs=0.51)
    assert [text.endswith("*") for text in shown] == [False, False, False, True]


def test_each_query_on_the_page_fetches_its_segment(visit, shop):
    page = visit(shop.path / "reports" / "run-2.html")
    sizes = shop.ask(
        "select customers from segments where run_id = 2 order by segment_id = 0, segment_id"
    )
    assert [
        (len(shop.ask(query)),) for query in page.locator(".queries dd").all_inner_texts()
    ] == sizes


def test_each_method_shows_its_own_pick(visit, shop):
    page = visit(shop.report)
    picks = dict(shop.ask("select method, k from k_picks where run_id = 3"))
    for title in ("Silhouette", "Gap statistic", "Davies-Bouldin", "Stability"):
        panel = page.locator("#choice figure", has=page.locator(f"b:text-is('{title}')"))
        k = picks[title.lower().replace("-", "_").removesuffix(" statistic")]
        ring, tick = (
            panel.locator(selector).bounding_box()
            for selector in ("path.ring", f".x-ticks span:text-is('{k}')")
        )
        assert ring["x"] + ring["width"] / 2 == pytest.approx(tick["x"] + tick["width"] / 2, abs=2)


def test_the_slider_steps_through_assigning_and_updating(visit, shop):
    page = visit(shop.report)
    slider, caption = page.locator("#replay input"), page.locator("#replay output")

    def step(number):
        slider.fill(str(number))
        drawn = "paths => paths.map(path => path.getAttribute('d'))"
        kinds = ("path.dot:not(.ring, .hole)", "path.ring")
        return caption.inner_text(), *(
            page.eval_on_selector_all(f"#replay {k}", drawn) for k in kinds
        )

    start, assigned, updated, reassigned = map(step, range(4))
    assert start[0].startswith("Start")
    assert "assign" in assigned[0]
    assert len(assigned[1]) == 6
    assert assigned[2] == start[2]  # Assigning moves no centre.
    assert "update" in updated[0]
    assert updated[1] == assigned[1]  # Updating moves no customer.
    assert updated[2] != assigned[2]
    assert reassigned[1] != updated[1]
    [(wcss,)] = shop.ask("select wcss from fit_iterations where run_id = 3 and iteration = 1")
    assert figure(reassigned[0].partition("WCSS")[2]) == pytest.approx(wcss, rel=0.005)
    page.click("#replay button")
    assert int(slider.input_value()) > 3


def test_the_page_is_complete_without_javascript(visit, shop):
    plain, scripted = visit(shop.report, java_script_enabled=False), visit(shop.report)
    assert plain.locator("#replay path").count() > 6
    assert not plain.locator("#replay input").is_visible()
    without = set(plain.inner_text("body").splitlines())
    [*only_scripted] = set(scripted.inner_text("body").splitlines()) - without
    assert all(line in ("Play", "Copy") or line.startswith("Iteration") for line in only_scripted)


def test_every_chart_has_a_text_alternative(visit, shop):
    labels = visit(shop.report).eval_on_selector_all(
        "svg", "all => all.map(svg => svg.closest('[role=img]')?.ariaLabel ?? '')"
    )
    assert len(labels) > 15
    assert all(len(label) > 20 for label in labels)


def test_a_segment_has_one_colour_on_every_page(visit, shop):
    colours = set()
    for run in (1, 2, 3):
        chips = visit(shop.path / "reports" / f"run-{run}.html").eval_on_selector_all(
            ".chip",
            "all => all.map(chip => [chip.textContent, getComputedStyle(chip).backgroundColor])",
        )
        colours |= {(mark, colour) for mark, colour in chips if mark.isdigit()}
    assert len(colours) == len(dict(colours)) >= 7


def test_markup_shows_as_text(visit, table):
    ids = [f"<b>{i}</b>\"'$x$" for i in range(60)]
    made = table(
        [MARKUP, "visits"],
        60,
        "--k",
        2,
        "--describe-by",
        "<u>kind",
        customer_id=ids,
        **{"<u>kind": [MARKUP, "plain"] * 30},
    ).do("rename", 1, MARKUP + "!")
    page = visit(made.report)
    assert page.locator("img, u, .customers b").count() == 0
    assert page.locator("script").count() == 3
    assert MARKUP + "!" in page.inner_text("#segment-1 h3")
    assert page.inner_text(".customers tbody th >> nth=0").strip() in ids
    assert MARKUP in page.inner_text(".x-title >> nth=0")
    assert MARKUP + "!" in page.locator(".laned").first.get_attribute("aria-label")
    assert "<u>kind" in page.inner_text("#breakdowns")
    assert MARKUP in page.inner_text("#breakdowns")


def test_sections_with_nothing_to_say_are_left_out(visit, table):
    page = visit(table(["visits", "age"], 40, "--k", 2).report)
    sections = page.eval_on_selector_all("section", "all => all.map(section => section.id)")
    assert sections == ["segments", "profiles", "choice", "diagnostics", "reference"]
    assert "revenue" not in page.inner_text("header").lower() + page.inner_text("#segments").lower()


def test_shares_that_a_huge_refund_inflates_make_no_headline(visit, folder, demo_orders, tmp_path):
    orders = pd.read_parquet(demo_orders)[["customer_id", "order_date", "amount"]]
    payout = orders.head(1).assign(customer_id="us", amount=-float(orders.amount.sum()) / 4)
    pd.concat([orders.astype({"amount": float}), payout]).to_parquet(tmp_path / "orders.parquet")
    page = visit(folder().do("run", tmp_path / "orders.parquet", "--k", 3).report)
    assert "revenue" not in page.inner_text("h1")
    assert "inflates every other share" in page.inner_text("header")


def test_money_has_no_symbol_where_the_source_names_no_currency(visit, shop):
    assert not re.search("[$£€]", visit(shop.report).inner_text("body"))


def test_a_stored_run_renders_again_without_any_table_of_all_customers(shop, tmp_path):
    with duckdb.connect(
        shutil.copyfile(shop.path / "segments.duckdb", tmp_path / "copy")
    ) as connection:
        connection.execute("drop table customer_segments; drop table current_customers")
        page = render_report(connection, 3, place=PagePlace(shop.path, is_linked=True))
        assert page == (shop.path / "reports" / "run-3.html").read_text()
        with pytest.raises(InputError, match="Run 9 has no report"):
            render_report(connection, 9)
