"""The HTML of a claim and of an erratum. It has to read well without the book's style sheet."""

from html import escape

from biased_bandits.publishing.rules import DOES_NOT_REPRODUCE, INCONCLUSIVE, REPRODUCES

_LABELS = {
    REPRODUCES: "✓ Reproduces",
    DOES_NOT_REPRODUCE: "✗ Does not reproduce",
    INCONCLUSIVE: "? Inconclusive",
}
_COLOURS = {REPRODUCES: "#00795a", DOES_NOT_REPRODUCE: "#b84a00", INCONCLUSIVE: "#666666"}
_ERRATUM_COLOUR = "#0072b2"


def badge(verdict: str) -> str:
    """A verdict as a coloured label."""
    return _badge(_LABELS[verdict], _COLOURS[verdict])


def claim(record: dict) -> str:
    """A claim, its measurement, its rule and its verdict."""
    rows = {"Claim": record["statement"], "Measured": record["measured"], "Rule": record["rule"]}
    if record["verdict"] != record["expected"]:
        expected = record["expected"].replace("-", " ")
        rows["Note"] = f"The text was written for another verdict: {expected}."
    title = f"{badge(record['verdict'])} {escape(record['source'])}"
    return _box(f"claim-{record['id']}", _COLOURS[record["verdict"]], title, rows)


def erratum(record: dict, link: str = "") -> str:
    """A slip, its evidence and our reading. The source links to `link`, if there is one."""
    rows = {"Slip": record["slip"], "Evidence": record["evidence"], "Reading": record["reading"]}
    label = "Erratum" if record["confirmed"] else "Erratum, not confirmed by this run"
    source = escape(record["source"])
    if link:
        source = f'<a href="{link}">{source}</a>'
    title = f"{_badge(label, _ERRATUM_COLOUR)} {source}"
    return _box(f"erratum-{record['id']}", _ERRATUM_COLOUR, title, rows)


def lines(text: str) -> str:
    """Text as HTML. Checks that were joined by `rules.all_of` get a line each."""
    return escape(text).replace(";\n", ";<br> ")


def _badge(label: str, colour: str) -> str:
    style = f"background:{colour};color:#fff;padding:.15em .6em;border-radius:1em"
    return f'<span class="bb-badge" style="{style}">{label}</span>'


def _box(anchor: str, colour: str, title: str, rows: dict[str, str]) -> str:
    body = "".join(f"<p><b>{name}.</b> {lines(text)}</p>" for name, text in rows.items())
    style = f"border-left:.3em solid {colour};padding:.6em 1em"
    return f'<div class="bb-box" id="{anchor}" style="{style}"><p><b>{title}</b></p>{body}</div>'
