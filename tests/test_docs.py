"""The manual's examples run as written, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from segmentry.flows.demo_shop import write_orders

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh|sql)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, cli):
    write_orders("orders.csv", customers=600)
    names = {}
    # These start from a folder that has runs.
    if page.name in ("sql.md", "report.md", "mix-and-cohorts.md"):
        cli("run", "orders.csv", "--as-of", "2025-10-31")
        cli("run", "orders.csv")
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "sql":
            assert len(cli("query", text, "--format", "csv").splitlines()) > 1, text
        else:
            for words in (shlex.split(line, comments=True) for line in text.splitlines()):
                if words[:1] == ["segmentry"]:
                    cli(*words[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
