"""A report's tables as one HTML page that needs no script, file or network."""

from collections.abc import Sequence
from html import escape

from wordofmouth.research.evaluation.tables import Cell, Estimate, Table, cell_text

_STYLE = """
:root { color-scheme: light dark; --accent: #2f7fd1; --faint: #8884 }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2.2rem 0 .2rem; font-size: 1.15rem }
p { margin: 0 0 .5rem; opacity: .75 }
nav a { display: inline-block; margin-right: 1em; color: var(--accent) }
div { overflow-x: auto }
table { border-collapse: collapse }
th, td { padding: .3rem .7rem; border-bottom: 1px solid var(--faint); text-align: left;
  vertical-align: top }
td.number { font-variant-numeric: tabular-nums; white-space: nowrap }
td p { opacity: 1; margin: 0 0 .25rem }
td p:last-child { margin: 0 }
small { opacity: .7 }
svg { display: block; color: var(--accent) }
"""
_PLOT_WIDTH, _PLOT_MARGIN = 150, 5


def render_page(title: str, tables: Sequence[Table]) -> str:
    links = (f'<a href="#t{i}">{escape(table.title)}</a>' for i, table in enumerate(tables))
    sections = "\n".join(_section(number, table) for number, table in enumerate(tables))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape(title)}</title>
<style>{_STYLE}</style>
<h1>{escape(title)}</h1>
<nav>{" ".join(links)}</nav>
{sections}
</html>
"""


def _section(number: int, table: Table) -> str:
    head = "".join(f'<th scope="col">{escape(column)}</th>' for column in table.columns)
    body = "\n".join(
        f"<tr>{''.join(_cell(row.get(column), column, table) for column in table.columns)}</tr>"
        for row in table.rows
    )
    return (
        f'<h2 id="t{number}">{escape(table.title)}</h2><p>{escape(table.note)}</p>'
        f"<div><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _cell(cell: Cell, column: str, table: Table) -> str:
    if isinstance(cell, Estimate):
        peers = [peer for row in table.rows if isinstance(peer := row.get(column), Estimate)]
        value, interval = cell_text(cell).splitlines()
        return f'<td class="number">{value} <small>{interval}</small>{_plot(cell, peers)}</td>'
    if isinstance(cell, str):
        return f"<td>{''.join(f'<p>{escape(line)}</p>' for line in cell.splitlines())}</td>"
    shade = ""
    if table.heat and cell is not None:
        shade = f' style="background: rgb(47 127 209 / {0.7 * cell**2:.2f})"'
    return f'<td class="number"{shade}>{cell_text(cell)}</td>'


def _plot(estimate: Estimate, peers: Sequence[Estimate]) -> str:
    """A dot on its interval, on an axis that the whole column shares."""
    start = min(min(peer.low, peer.value) for peer in peers)
    length = max(max(peer.high, peer.value) for peer in peers) - start or 1
    low, value, high = (
        round(_PLOT_MARGIN + (x - start) / length * (_PLOT_WIDTH - 2 * _PLOT_MARGIN), 1)
        for x in (estimate.low, estimate.value, estimate.high)
    )
    return (
        f'<svg width="{_PLOT_WIDTH}" height="12" aria-hidden="true">'
        f'<path d="M0 6H{_PLOT_WIDTH}" stroke="#8884"/>'
        f'<path d="M{low} 6H{high}" stroke="currentColor" stroke-width="2"/>'
        f'<circle cx="{value}" cy="6" r="4" fill="currentColor"/></svg>'
    )
