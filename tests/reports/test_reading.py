"""The page as a new user meets it, on a phone and on a desktop."""

import re
import shlex

import pandas as pd
import pytest

from segmentry import segment
from segmentry.flows.cli import main

both_widths = pytest.mark.parametrize("width", [390, 1280])


def whole(text):
    return int(re.sub(r"\D", "", text))


def listed_by(command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    program, *words = shlex.split(command)
    assert (program, main(words)) == ("segmentry", 0)
    return set(pd.read_excel(words[-1], dtype=str).customer_id)


@both_widths
def test_a_cards_command_lists_that_pages_customers(visit, shop, width, monkeypatch, tmp_path):
    run_id = {390: 1, 1280: 3}[width]
    page = visit(shop.path / "reports" / f"run-{run_id}.html", width, unfold=False)
    page.click("#segment-2 .command button")
    assert page.inner_text("#segment-2 .command button") == "Copied"
    stored = shop.ask(
        f"select customer_id from customer_segments where run_id = {run_id} and segment_id = 2"
    )
    copied = page.evaluate("getSelection().toString()")
    assert listed_by(copied, monkeypatch, tmp_path) == {id_ for (id_,) in stored}


def test_the_command_for_segment_0_keeps_to_its_market(visit, markets, monkeypatch, tmp_path):
    page = visit(markets.report)
    page.click("a:text-is('France')")
    stored = markets.ask(
        "select customer_id from current_customers where market = 'France' and segment_id = 0"
    )
    command = page.inner_text("#segment-0 .command code")
    assert listed_by(command, monkeypatch, tmp_path) == {id_ for (id_,) in stored}


@both_widths
def test_links_lead_to_earlier_runs_and_back_and_an_old_report_says_so(visit, shop, width):
    page = visit(shop.report, width)
    assert page.locator("#old").count() == 0
    page.click("nav >> text=All runs")
    page.click("a:has-text('Run 2')")
    assert page.locator("#old").bounding_box()["y"] < 100
    page.click("text=Open the latest")
    assert page.url == shop.report.as_uri()
    assert [
        'id="old"' in (shop.path / "reports" / f"run-{n}.html").read_text() for n in (1, 2, 3)
    ] == [True, True, False]


@both_widths
def test_links_lead_to_a_market_and_back(visit, markets, width):
    page = visit(markets.report, width)
    page.click("a:text-is('France')")
    page.click("nav >> text=Markets")
    page.click("a:text-is('Germany')")
    page.click("nav >> text=All runs")
    page.click("nav >> text=Latest report")
    assert page.url == markets.report.as_uri()


def test_pages_of_the_first_version_are_marked_old_too(cli, released, tmp_path):
    cli("run", "december.csv", "--out", "monthly")
    pages = [(tmp_path / "monthly" / "reports" / f"run-{n}.html").read_text() for n in range(1, 5)]
    assert [page.count("This report is old") for page in pages] == [1, 1, 1, 0]


@both_widths
def test_the_first_action_is_on_the_first_screen_of_a_later_run(visit, shop, width):
    box = visit(shop.report, width, 720, unfold=False).locator("aside li").first.bounding_box()
    assert box["y"] + box["height"] <= 720


@both_widths
def test_the_menu_stays_in_view_and_opens_a_folded_section(visit, shop, width):
    page = visit(shop.report, width, unfold=False)
    assert page.locator("#segment-1").is_visible()
    assert not page.locator("#reconciliation").is_visible()
    page.evaluate("scrollTo(0, 1500)")
    assert page.locator("nav").bounding_box()["y"] == 0
    if width == 390:
        page.click("nav button")
    page.click("nav a[href='#reference']")
    assert page.locator("#reconciliation").is_visible()
    assert 42 <= page.locator("#reference h2").bounding_box()["y"] < 100
    assert page.locator("#menu").is_visible() == (width == 1280)


@both_widths
def test_bars_flow_chart_and_matrices_name_their_segments(visit, shop, width):
    page = visit(shop.report, width)
    names = [name for (name,) in shop.ask("select name from current_segments where segment_id > 0")]
    seen = """part => part.innerText + [...part.querySelectorAll('td')]
        .map(cell => getComputedStyle(cell, '::before').content).join()"""
    bars = ".overall" if width == 390 else ".summary"
    for part in [page.locator(bars).first, *page.locator(".flow, .matrix").all()]:
        assert [name for name in names if name not in part.evaluate(seen)] == []


@both_widths
def test_shares_add_up_and_are_the_same_everywhere(visit, shop, width):
    page = visit(shop.report, width)
    for label, bar in zip(
        ("Of customers", "Of revenue"), page.locator(".stack").all(), strict=True
    ):
        shares = [t.strip() for t in page.locator(f"[data-label='{label}']").all_inner_texts()]
        assert sum(whole(share) for share in shares if "<" not in share) == 100
        assert re.findall(r"<?\d+%", bar.get_attribute("aria-label")) == shares
    for matrix in (page.locator(f"#{id_} .matrix").first for id_ in ("breakdowns", "mix")):
        cells = matrix.locator("[data-key='1']").all_inner_texts()
        assert sum(whole(cell) for cell in cells if "<" not in cell) == 100


@both_widths
def test_stability_has_one_value_on_the_page(visit, mall, width):
    page = visit(mall.report, width)
    weakest = min(re.findall(r"\d\.\d+", " ".join(page.locator(".stability").all_inner_texts())))
    assert f"(stability {weakest})" in page.inner_text("#choice")
    assert weakest in page.locator("#choice .chosen").last.inner_text()


@pytest.fixture(scope="module")
def mall(folder, shared):
    return folder().do("run", shared / "customers" / "Mall_Customers.csv")


@both_widths
def test_the_first_screen_has_no_statistics(visit, shop, width):
    said = visit(shop.report, width).inner_text("header").lower()
    assert not re.search("resampl|continuum|constructed|k-means|wcss|silhouette|stabil", said)


@both_widths
def test_the_replay_is_not_taken_for_the_fit(visit, shop, width):
    block = visit(shop.report, width).locator(".together", has_text="step by step")
    assert "not the fit behind the segments" in block.inner_text()


@pytest.fixture(scope="module")
def awkward(folder, demo_orders, tmp_path_factory):
    """A window, statuses on guests' orders too, a currency, and a backdated run."""
    orders = pd.read_parquet(demo_orders)
    is_pending = orders.order_id.str.endswith("7") & (orders.amount > 0)
    orders = orders.assign(status=is_pending.map({True: "pending", False: "paid"}), currency="GBP")
    path = tmp_path_factory.mktemp("awkward") / "orders.parquet"
    orders.to_parquet(path)
    options = ("--window-days", 90, "--k", 3, "--k-max", 3)
    return folder().do("run", path, *options).do("run", path, *options, "--as-of", "2025-06-30")


@both_widths
def test_medians_stand_beside_the_customers_that_they_are_of(visit, awkward, width):
    page = visit(awkward.report, width)
    [(count, median)] = awkward.ask(
        "select count(*), median(spending) from current_customers where segment_id > 0"
    )
    row = page.locator(".summary tfoot tr", has=page.locator("[data-label='Spending']"))
    assert whole(row.locator("[data-label='Customers']").inner_text()) == count
    assert float(row.locator("[data-label='Spending']").inner_text().strip("£")) == pytest.approx(
        median, rel=0.01
    )
    [(inactive,)] = awkward.ask("select count(*) from current_customers where reason = 'inactive'")
    step = page.locator("aside li", has=page.locator("[href='#segment-0']")).inner_text()
    assert f"{inactive:,} customers" in step
    assert "win-back" in step


@both_widths
def test_money_shows_the_currency_that_the_source_names(visit, awkward, width):
    page = visit(awkward.report, width)
    for part in (".lede", ".figures", ".summary", "#reconciliation", "#profiles .x-ticks"):
        assert "£" in page.inner_text(part)
    assert "has spent £" in page.inner_text("#segment-1")
    assert "£" in visit(awkward.path / "reports" / "index.html", width).inner_text(".runs")


@pytest.mark.parametrize(
    ("change", "options", "currencies"),
    [
        (lambda f: f.rename(columns={"amount": "Amount (EUR)"}), {}, ["EUR"]),
        (lambda f: f.assign(amount=f.amount.map("£{:.2f}".format)), {}, ["GBP"]),
        (lambda f: f.assign(currency=["chf", "sek"] * 40), {"per": "currency"}, ["CHF", "SEK"]),
        (lambda f: f.assign(currency=978), {}, []),
        (
            lambda f: f.assign(total_spent=f.pop("amount").map("${:.2f}".format)),
            {"rows": "customers"},
            ["USD"],
        ),
    ],
)
def test_a_currency_is_named_by_a_column_a_header_or_a_symbol(change, options, currencies):
    days = pd.date_range("2025-01-01", periods=80)
    frame = pd.DataFrame({"customer_id": range(1, 81), "date": days, "amount": range(10, 90)})
    result = segment(change(frame), k=2, k_max=2, horizon=0, **{"rows": "orders"} | options)
    assert sorted(result.table("currencies").currency) == currencies


@both_widths
def test_unpaid_rows_have_one_count(visit, awkward, width):
    rows = visit(awkward.report, width).locator("#reference tr", has_text="unpaid")
    counts = {
        text for text in rows.locator("td").all_inner_texts() if re.fullmatch(r"[\d,]+", text)
    }
    [(left_out,)] = awkward.ask("select rows from excluded where run_id = 1 and reason = 'unpaid'")
    assert counts == {f"{left_out:,}"}


@both_widths
def test_a_backdated_run_does_not_head_the_index(visit, awkward, width):
    page = visit(awkward.path / "reports" / "index.html", width)
    assert [text[:5] for text in page.locator(".runs tbody a").all_inner_texts()] == [
        "Run 1",
        "Run 2",
    ]


@both_widths
def test_the_index_names_each_runs_own_segments(visit, shop, width):
    legend = {}
    rows = visit(shop.path / "reports" / "index.html", width).locator(".runs tbody tr").all()
    for run_id, row in zip((3, 2, 1), rows, strict=True):
        tags = [text.split(maxsplit=1) for text in row.locator(".tag").all_inner_texts()]
        legend = dict(tags) or legend
        stored = shop.ask(f"select segment_id::varchar, name from segments where run_id = {run_id}")
        assert set(stored) <= set(legend.items())


@both_widths
def test_no_difference_is_denied_above_a_shaded_cell(visit, table, width):
    """The only clear difference is in "(other)", which no sentence can name."""
    visits = [1.0 + i / 1000 for i in range(200)] + [50.0 + i / 1000 for i in range(20)]
    kinds = ["a", "b"] * 103 + [f"only {i}" for i in range(14)]
    made = table(
        ["visits"],
        220,
        "--k",
        2,
        "--describe-by",
        "kind",
        "--features",
        "visits",
        visits=visits,
        kind=kinds,
    )
    section = visit(made.report, width).locator("#breakdowns")
    assert ("No segment differs" in section.inner_text()) == (
        section.locator("td[style]").count() == 0
    )


def test_a_small_market_is_told_how_many_of_its_customers_count(lines_of_two_markets):
    result = segment(lines_of_two_markets, per="country", k=2, k_max=2)
    assert "29 of its customers can be clustered, and it takes 30" in result.to_html()


@pytest.fixture
def lines_of_two_markets():
    """Spain has 30 customers, one of whom has nothing but a refund."""
    amounts = [-5.0, *range(1, 70)]
    return pd.DataFrame(
        {
            "customer_id": range(1, 71),
            "date": pd.date_range("2025-01-01", periods=70),
            "amount": amounts,
            "country": ["Spain"] * 30 + ["France"] * 40,
        }
    ).pipe(lambda frame: pd.concat([frame, frame.assign(date=frame.date + pd.Timedelta(days=3))]))
