"""The figures draw what the database holds, on the caller's axes, and keep their text as text."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib import rcParams
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import segmentry
from segmentry.errors import InputError
from segmentry.flows.cli import main
from segmentry.reports import slides
from segmentry.reports.drawing import save
from segmentry.reports.palette import Key, colour_at
from segmentry.reports.plots import RunPlots


@pytest.fixture
def ax():
    return Figure((10, 5.625), layout="constrained").subplots()


@pytest.fixture(scope="module")
def plot(shop):
    return segmentry.load(shop.path).plot


def curve(ax):
    return max((line.get_xydata() for line in ax.lines if line.get_marker() == "o"), key=len)


@pytest.mark.parametrize("kind", [kind for kind in slides.KINDS if kind != "lift"])
def test_each_plot_has_a_title_and_stays_on_its_slide(plot, kind, ax):
    before = dict(rcParams)
    assert getattr(plot, kind)(ax=ax) is ax
    assert ax.get_title()
    ax.figure.draw_without_rendering()
    assert ax.figure.bbox.padded(1).count_contains(ax.get_tightbbox().corners()) == 4
    assert ax.figure.bbox.padded(1).count_contains(ax.title.get_window_extent().corners()) == 4
    assert dict(rcParams) == before


def test_every_public_method_is_a_kind_of_slide():
    assert {name for name in dir(RunPlots) if name[0] != "_"} == {*slides.KINDS, "of"}


@pytest.mark.parametrize(("kind", "column"), [("elbow", "wcss"), ("gap", "gap")])
def test_a_curve_has_the_stored_values(plot, shop, ax, kind, column):
    stored = shop.ask(f"select k, {column} from k_selection where run_id = 2 order by k")
    np.testing.assert_allclose(curve(getattr(plot.of(run=2), kind)(ax=ax)), stored)


def test_sizes_have_the_segments_shares_and_colours(plot, shop, ax):
    stored = shop.ask("""
        select name, customer_share, colour from current_segments
        order by segment_id = 0, segment_id""")
    bars = plot.sizes(ax=ax).containers[0]
    names = [label.get_text().replace("\n", " ") for label in ax.get_yticklabels()]
    drawn = [
        (n, bar.get_width(), to_hex(bar.get_facecolor()))
        for n, bar in zip(names, bars, strict=True)
    ]
    assert drawn == [(name, share, colour_at(colour)) for name, share, colour in stored]


def test_the_outlook_has_the_customers_own_sums(plot, shop, ax):
    stored = shop.ask("""
        select sum(revenue_at_risk), sum(expected_spending) from current_customers
        where segment_id > 0 group by segment_id order by segment_id""")
    drawn = [[bar.get_width() for bar in bars] for bars in plot.outlook(ax=ax).containers]
    np.testing.assert_allclose(np.transpose(drawn)[: len(stored)], stored, rtol=1e-4)


def test_the_first_map_shows_the_features_on_which_the_segments_differ(ax):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 3)), columns=[*"abc"])
    table.loc[:44, "c"] += 30
    result = segmentry.segment(table, k=2, k_max=2, scale="none")
    assert "c" in (result.plot.map(ax=ax).get_xlabel()[0], ax.get_ylabel()[0])


def test_dollars_in_a_note_are_not_taken_for_mathematics(tmp_path):
    bars = slides.SegmentBars([slides.Bar(Key("1", "A"), 1, "")], [], "")
    save(slides.Slide("Title", "From $5 to $9.", bars), tmp_path / "a.svg")
    assert ">From $5 to $9.<" in (tmp_path / "a.svg").read_text()


def test_the_map_is_in_real_units(groups, ax):
    result = segmentry.segment(groups({"a": (20, 100, 5), "b": (20, 300, 50)}), k=2, k_max=2)
    dots = np.concatenate([line.get_xydata() for line in result.plot.map(ax=ax).lines])
    np.testing.assert_allclose(np.sort(dots, axis=0), np.sort(result.customers[["x", "y"]], axis=0))
    assert (ax.get_xlabel()[0], ax.get_ylabel()[0]) == ("x", "y")
    with pytest.raises(InputError, match="needs an earlier run"):
        result.plot.movement(ax=ax)


def test_a_plot_is_picked_by_its_subject(plot, ax):
    assert plot.distribution("recency", ax=ax).get_xlabel().startswith("Days since last order")
    ax.clear()
    assert "last order" in plot.map("spending", "recency", ax=ax).get_xlabel()
    with pytest.raises(InputError, match='"category"'):
        plot.mix("colour", ax=ax)


def test_the_choice_of_k_has_its_curves_too(ax):
    choice = segmentry.choose_k(np.random.default_rng(0).normal(size=(60, 2)), k_max=4)
    np.testing.assert_allclose(curve(choice.at(3).plot.elbow(ax=ax)), choice.table[["k", "wcss"]])


def test_each_market_has_its_own_plots(markets, ax):
    loaded = pickle.loads(pickle.dumps(segmentry.load(markets.path)))
    with pytest.raises(InputError, match=r"plot.of\(market="):
        loaded.plot.sizes(ax=ax)
    [(first,)] = markets.ask(
        "select arg_min(customer_share, segment_id) from segments "
        "where market = 'France' and segment_id > 0"
    )
    assert loaded.plot.of(market="france").sizes(ax=ax).patches[0].get_width() == first


def test_figures_are_files_in_which_a_users_text_stays_text(table, tmp_path, monkeypatch):
    monkeypatch.setattr(slides, "KINDS", {k: slides.KINDS[k] for k in ("map", "distribution")})
    made = table(["$a^{$ b", "../<x>"], 40, "--k", 2, "--features", "$a^{$ b,../<x>")
    made.do("rename", 1, "_$\\no$").do("report", "--figures", tmp_path / "f", "--format", "svg")
    names = sorted(path.name for path in tmp_path.rglob("*.*"))
    assert names == ["distribution-x.svg", "distribution.svg", "map.svg"]
    assert all(text in (tmp_path / "f/map.svg").read_text() for text in (">$a^{$ b", "_$\\no$<"))
    assert main(["report", "--out", str(made.path), "--figures", "f", "--format", "gif"]) == 2
