"""Where a page lies: the pages that it links to, and the commands that list its customers."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from segmentry.reports.rendering import render
from segmentry.reports.tables import Tables

_PAGE_LINK = '<a class="page" href="'
_OLD_NOTICE = '<p id="old"'


@dataclass(frozen=True)
class PagePlace:
    folder: Path | None = None
    """The output folder as the user named it. None for a run in memory."""
    is_linked: bool = False
    """Whether the page is a file in reports/, beside those of the other runs."""

    def list_command(self, tables: Tables, segment_id: int) -> str:
        """It names the run, so that it gives this page's customers after later runs too."""
        market = None if segment_id else tables.market  # Every market has a segment 0.
        if self.folder is None:
            where = f"segment_id == {segment_id}"
            where += "" if market is None else f" and market == {market!r}"
            return f"result.customers.query({where!r})"
        words = ["--run", str(tables.run_id), "--segment", str(segment_id)]
        words += [] if market is None else ["--market", market]
        words += ["--to", f"segment-{segment_id}.xlsx"]
        return f"segmentry export --out {_for_a_shell(self.folder)} {shlex.join(words)}"

    def slipping_command(self, run_id: int, market: str | None) -> str:
        if self.folder is None:
            return "result.slipping"
        words = ["--run", str(run_id), "--slipping"]
        words += [] if market is None else ["--market", market]
        out = _for_a_shell(self.folder)
        return f"segmentry export --out {out} {shlex.join(words)} --to slipping.xlsx"


def _for_a_shell(folder: Path) -> str:
    """A page gets mailed, so it does not spell out the home folder."""
    home = Path.home()
    if home != home.parent and home in folder.parents:
        return "~/" + shlex.quote(folder.relative_to(home).as_posix())
    return shlex.quote(folder.as_posix())


def as_front_page(html: str, reports: str) -> str:
    """A page of the folder `reports`, with links that work from the folder above it."""
    return html.replace(_PAGE_LINK, _PAGE_LINK + reports)


def has_links(html: str) -> bool:
    """False for the pages of version 0.1, which never said that they were old."""
    return _PAGE_LINK in html


def as_old_page(html: str) -> str:
    """A page with a notice below its menu that a later report has taken its place."""
    if _OLD_NOTICE in html:
        return html
    return re.sub("</nav>", lambda end: end[0] + render("old.html"), html, count=1)
