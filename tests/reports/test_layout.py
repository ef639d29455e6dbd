"""In a real browser, nothing overflows, overlaps or is cut off."""

from pathlib import Path

import pytest

FAULTS = Path(__file__).with_name("layout_faults.js").read_text()
LONG_NAMES = [f"AVERAGE_MONTHLY_INSTALLMENT_PURCHASES_{n}" for n in range(17)]


def faults_of(page):
    found = []
    for width in (390, 800, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        found += [f"{width} px: {fault}" for fault in page.evaluate(FAULTS)]
    page.set_viewport_size({"width": 703, "height": 800})  # A4 within its margins.
    page.emulate_media(media="print")
    return found + [f"print: {fault}" for fault in page.evaluate(FAULTS)]


def test_the_check_finds_faults(visit, tmp_path):
    (tmp_path / "bad.html").write_text(
        "<p style='width:500px;text-align:right'>wide<p>one<p style='margin-top:-30px'>two"
        "<p style='width:30px;overflow-wrap:anywhere'>Champions"
    )
    assert visit(tmp_path / "bad.html", 390).evaluate(FAULTS) == [
        "the page scrolls sideways",
        '"wide" sticks out',
        '"Champions" is broken',
        '"one" overlaps "two"',
    ]


def test_a_report_with_every_section_fits(visit, shop):
    page = visit(shop.report)
    assert page.locator("section").count() >= 9
    assert faults_of(page) == []


def test_the_indexes_fit(visit, shop, markets):
    assert faults_of(visit(shop.path / "reports" / "index.html")) == []
    assert faults_of(visit(markets.report)) == []


@pytest.mark.parametrize(
    ("columns", "customers", "k", "scale"),
    [
        (["income", "age"], 12, 2, 1),
        (["income"], 60, 1, 1),
        (LONG_NAMES, 300, 25, 1000),
        (["spending", "rate"], 1100, 10, [1e12, 1e-7]),
    ],
    ids=["12 customers", "one segment", "17 features and 25 segments", "huge and tiny"],
)
def test_unusual_runs_fit(visit, table, columns, customers, k, scale):
    made = table(columns, customers, "--k", k, "--features", ",".join(columns), scale=scale)
    assert faults_of(visit(made.report)) == []
    assert made.report.stat().st_size < 750_000


def test_the_first_screen_has_the_headline_the_next_steps_and_the_segments(visit, shop):
    page = visit(shop.path / "reports" / "run-1.html")
    for selector in ("h1", ".verdict", "aside li:last-child", "[data-segment='3']"):
        box = page.locator(selector).bounding_box()
        assert box["y"] + box["height"] <= 800


def test_print_opens_the_folds_even_without_javascript(visit, shop):
    page = visit(shop.report, unfold=False, java_script_enabled=False)
    folded = page.evaluate("document.body.scrollHeight")
    page.emulate_media(media="print")
    assert page.evaluate("document.body.scrollHeight") > 2 * folded
