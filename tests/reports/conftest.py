"""A real browser, and output folders that several tests look at."""

import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from segmentry.flows.cli import main

QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser(require):
    program = require(shutil.which("chromium"), "chromium is not installed")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=QUIET_BROWSER)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a file, unfolded. The test fails if the page logs anything or requests anything."""
    contexts, faults = [], []

    def open_page(path, width=1280, height=800, unfold=True, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))
        page.goto(path.as_uri())
        if unfold:
            page.eval_on_selector_all("details", "all => all.forEach(fold => fold.open = true)")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


class Folder:
    """An output folder, made by commands."""

    def __init__(self, path):
        self.path, self.report = path, path / "report.html"

    def do(self, *words):
        assert main([*map(str, words), "--out", str(self.path)]) == 0
        return self

    def connect(self):
        return duckdb.connect(self.path / "segments.duckdb", read_only=True)

    def ask(self, query):
        with self.connect() as connection:
            return connection.execute(query).fetchall()


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return lambda: Folder(tmp_path_factory.mktemp("out"))


@pytest.fixture(scope="session")
def shop(folder, demo_orders):
    """Three runs, the last of which replaces the model, so that the report has every section."""
    made = folder()
    for options in (["--as-of", "2025-09-30"], ["--as-of", "2025-11-15"], ["--k", 6]):
        made.do("run", demo_orders, "--describe-by", "country,category", *options)
    return made


@pytest.fixture(scope="session")
def markets(folder, demo_orders, tmp_path_factory):
    """A run with --per, one of whose markets has a single customer with nothing but a refund."""
    orders = pd.read_parquet(demo_orders)
    lonely = orders[orders.amount < 0].head(1).assign(customer_id="X1", country="<i>Isle</i>")
    path = tmp_path_factory.mktemp("markets") / "orders.parquet"
    pd.concat([orders[orders.country.isin(["France", "Germany"])], lonely]).to_parquet(path)
    return folder().do("run", path, "--per", "country", "--k-max", 4)


@pytest.fixture(scope="session")
def table(folder, tmp_path_factory):
    """Runs on a customer table of random measurements under the given column names."""

    def run(columns, customers, *options, scale=1.0, **more):
        values = np.random.default_rng(0).lognormal(size=(customers, len(columns))) * scale
        frame = pd.DataFrame(values, columns=columns)
        path = tmp_path_factory.mktemp("table") / "customers.parquet"
        frame.assign(**{"customer_id": [f"c{i}" for i in range(customers)], **more}).to_parquet(
            path
        )
        return folder().do("run", path, "--k-max", 3, "--restarts", 2, *options)

    return run
