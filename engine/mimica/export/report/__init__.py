"""One HTML page about a companion, for people who have never seen Mimic."""

import datetime
import math
from collections.abc import Iterable
from pathlib import Path

import jinja2

from mimica.companion import Companion
from mimica.data.wording import count, listing, percent
from mimica.export.report.content import build_report
from mimica.presentation.action_styles import colour_of
from mimica.session import Session
from mimica.util.errors import MimicError, Progress, silent
from mimica.util.files import atomic_write, refuse_to_overwrite

SUFFIXES = (".html", ".htm")


def write_report(
    session: Session,
    companion: Companion,
    learner: str,
    name: str,
    target: Path,
    sources: Iterable[Path] = (),
    progress: Progress = silent,
) -> None:
    """Write the report to `target`. `name` is what the page calls the recording."""
    refuse_to_overwrite(target, sources := list(sources))
    if target.suffix.lower() not in SUFFIXES:
        raise MimicError(f"A report is a web page, so its name must end in .html, unlike {target.name}.")
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"count": count, "listing": listing, "percent": percent, "colour": colour_of}
    pages.filters["number"] = "{:,}".format
    pages.tests["known"] = math.isfinite
    name = f"{name} ({companion.config.character})" if companion.config.character else name
    report = build_report(session, companion, learner, sources, progress)
    page = pages.get_template("report.html").render(vars(report), name=name, today=datetime.date.today(), printed=[])
    with atomic_write(target, sources) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")
