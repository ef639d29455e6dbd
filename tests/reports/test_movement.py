"""Every count of a move is the same all over the page, and in the tables."""

import re
from collections import Counter

import pandas as pd
import pytest
import shops

QUICK = ["--k-min", 4, "--k-max", 4, "--horizon", 0]


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    """A third of the customers order from the south from December on."""
    lines = shops.orders("seasonal", customers=900, days=700)
    has_moved = (lines.customer_id % 3 == 0) & (lines.order_date >= "2025-12-01")
    is_south = has_moved | (lines.customer_id % 3 == 1)
    path = tmp_path_factory.mktemp("orders") / "orders.parquet"
    lines.assign(region=is_south.map({True: "South", False: "North"})).to_parquet(path)
    return path


@pytest.fixture(scope="module")
def story(folder, orders):
    made = folder()
    for day, *options in (
        ["2025-08-31", *QUICK],
        ["2025-12-15"],  # 2: the model follows.
        ["2025-12-15", "--describe-by", "region"],  # 3: only shows more.
        ["2025-12-15", "--window-days", 200],  # 4: another option on the same day.
        ["2025-12-24", "--window-days", 100],  # 5: another option, and a later day.
        ["2025-12-31", "--k", 3],  # 6: a redraw.
    ):
        made.do("run", orders, "--as-of", day, *options)
    return made


def figure(text):
    found = re.search(r"-?[\d,]+", text.replace("\N{MINUS SIGN}", "-"))
    return int(found[0].replace(",", "")) if found else 0


def moves_in(made, run_id, market=None):
    """From the customers' own rows, by the marks that the page gives each end."""
    here = "is null" if market is None else f"= '{market}'"
    rows = made.ask(f"""
        select
            case when old.market {here} and old.segment_id is not null then old.segment_id::varchar
                when old.segment_id is null then '+' else '↘' end,
            case when new.market {here} and new.segment_id is not null then new.segment_id::varchar
                when new.segment_id is null then '\N{MINUS SIGN}' else '↗' end,
            count(*)
        from (from customer_segments where run_id = {run_id}) as new
        full join (
            from customer_segments
            where run_id = (select max(previous_run_id) from runs where run_id = {run_id})
        ) as old using (customer_id)
        group by all""")
    return Counter({(a, b): n for a, b, n in rows if a.isdigit() or b.isdigit()})


def check(page, made, run_id, market=None):
    moves = moves_in(made, run_id, market)

    def total(origin=None, target=None):
        return sum(n for (a, b), n in moves.items() if origin in (None, a) and target in (None, b))

    def table(rows):
        """Each row's marks and figures."""
        found = page.eval_on_selector_all(
            rows,
            """rows => rows.map(row => ['.chip', 'td:not(.text), small'].map(
                part => [...row.querySelectorAll(part)].map(own => own.textContent)))""",
        )
        return [(marks, [figure(text) for text in texts]) for marks, texts in found if marks]

    [(targets, _)] = table(".every-move thead tr")
    cells = {
        (origin, target): count
        for (origin,), counts in table(".every-move tbody tr")
        for target, count in zip(targets, counts, strict=True)
    }
    assert +Counter(cells) == moves
    for (origin,), (count,) in table(".flow .side:first-child p"):
        assert count == total(origin=origin)
    for (target,), (count,) in table(".flow .side:last-child p"):
        assert count == total(target=target)
    for ends, (count,) in table(".moves tbody tr") + table(".redrawn tbody tr"):
        assert count in ([moves[tuple(ends)]] if ends[1:] else [total(*ends), total(None, *ends)])
    balances = {mark: counts for (mark,), counts in table(".balances tbody tr")}
    for mark, (before, *changes, now, _revenue) in balances.items():
        assert (before, now) == (total(origin=mark), total(target=mark))
        assert before + sum(changes) == now
    [(marks, _)] = table(".sizes thead tr") or [([], [])]
    latest = page.locator(".sizes tbody tr:first-child td").all_text_contents()
    assert [figure(text) for text in latest] == [total(target=mark) for mark in marks]

    moved = sum(n for (a, b), n in moves.items() if a not in (b, "+") and b.isdigit())
    [(by_behaviour, by_model)] = made.ask(f"""
        select sum(by_behaviour), sum(by_model) from migrations
        where run_id = {run_id} and coalesce(market, 'None') = '{market}'""")
    assert by_behaviour + by_model == moved
    terms, values = (page.locator(f"#movement {tag}").all_text_contents() for tag in ("dt", "dd"))
    figures = dict(zip(terms, map(figure, values), strict=True))
    assert sum(figures.values()) == moves.total()
    assert sum(count for term, count in figures.items() if term.startswith("Moved")) == moved
    assert sum(n for term, n in figures.items() if re.search("model|options", term)) == by_model

    said = " ".join(page.text_content(".changes").split())
    assert f"{moved:,} customers changed segment" in said
    assert not by_model or re.search(f", (all|{by_model:,}) of them because", said)
    growth = {mark: total(target=mark) - total(origin=mark) for mark in balances}
    first = page.locator(".changes .chip").first.text_content()
    assert abs(growth[first]) == max(map(abs, growth.values()))
    assert "WCSS" not in page.text_content("header")
    return said


@pytest.mark.parametrize("run_id", range(2, 7))
def test_the_counts_agree_with_each_other_and_with_the_tables(visit, story, run_id):
    check(visit(story.path / "reports" / f"run-{run_id}.html"), story, run_id)


def test_each_move_has_its_real_cause(story, orders):
    causes = "select sum(by_behaviour), sum(by_model) from migrations where run_id = {}"
    assert story.ask("select model_change from runs where run_id = 2") == [("followed",)]
    assert story.ask(causes.format(3)) == story.ask(causes.format(2))
    [(by_behaviour, by_options)] = story.ask(causes.format(4))
    assert by_behaviour == 0 < by_options
    assert (
        "all of them because --window-days changed"
        in (story.path / "reports/run-4.html").read_text()
    )
    [(by_behaviour, by_options)] = story.ask(causes.format(5))
    assert 0 < by_behaviour < by_options
    assert not story.ask("""
        from segment_changes as change
        join migrations using (run_id, from_segment_id, to_segment_id)
        where change.customers != migrations.customers""")


def test_a_move_is_described_by_what_those_who_made_it_did(visit, story, orders):
    lines = pd.read_parquet(orders)
    buyers = set(lines[lines.order_date.between("2025-09-01", "2025-12-15")].customer_id)
    page = visit(story.path / "reports" / "run-2.html")
    notes = page.locator(".moves tbody", has_text="ordered since").all()
    assert len(notes) >= 3
    for note in notes:
        origin, target = note.locator(".chip").all_text_contents()
        movers = story.ask(f"""
            select customer_id::int from customer_history
            where run_id = 2 and previous_segment_id = {origin} and segment_id = {target}""")
        count = sum(id_ in buyers for (id_,) in movers)
        words = {0: "None", len(movers): "All"}.get(count, count)
        assert re.search(rf"\b{words} ha(s|ve) ordered since", note.locator(".note").text_content())


def test_a_customer_who_changes_market_is_neither_new_nor_gone(visit, folder, orders):
    made = folder().do("run", orders, "--per", "region", "--as-of", "2025-11-30", *QUICK)
    made.do("run", orders)
    said = {
        market: check(visit(next(made.path.glob(f"*/run-2-{market.lower()}-*"))), made, 2, market)
        for market in ("North", "South")
    }
    [(count,)] = made.ask("select sum(customers) from migrations where from_market = 'North'")
    assert f"{count} left for another market" in said["North"]
    assert f"{count} came from another market" in said["South"]
    assert not made.ask("from migrations where to_segment_id is null")
