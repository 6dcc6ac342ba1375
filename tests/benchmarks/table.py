"""The table that every benchmark prints."""


def heading(title):
    print(f"\n### {title}\n\n| Figure | Measured | Goal | |\n|---|---|---|---|", flush=True)


def row(figure, value, unit="", at_most=None, at_least=None):
    """Print one measured figure, and whether it meets its goal if it has one."""
    goal = verdict = ""
    if at_most is not None:
        goal, verdict = f"≤ {at_most:g}", "met" if value <= at_most else "MISSED"
    if at_least is not None:
        goal, verdict = f"≥ {at_least:g}", "met" if value >= at_least else "MISSED"
    shown = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    print(f"| {figure} | {shown}{unit} | {goal} | {verdict} |", flush=True)
