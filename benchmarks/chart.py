"""Draws curate beside the faster peer for each job, as SVG."""

_LEFT, _WIDTH, _ROW = 150, 420, 38


def draw(figures, size):
    rows = []
    for job, ours in figures["curate"].items():
        theirs = [
            (jobs[job][size].ratio, tool)
            for tool, jobs in figures.items()
            if tool != "curate" and job in jobs
        ]
        if theirs:
            rows.append((job, (ours[size].ratio, "curate"), min(theirs)))
    title = f"Time in units of python -c pass, at {size:,} claims. Each pair has its own scale."
    shapes = [f'<text x="12" y="24" font-weight="bold">{title}</text>']
    for number, (job, *bars) in enumerate(rows):
        top = 42 + number * _ROW
        shapes.append(f'<text x="{_LEFT - 10}" y="{top + 19}" text-anchor="end">{job}</text>')
        for y, colour, (ratio, tool) in zip((top, top + 15), ("#4b50d6", "#b4b8c5"), bars, strict=True):
            length = _WIDTH * ratio / max(bars)[0]
            shapes += [
                f'<rect x="{_LEFT}" y="{y}" width="{length:.1f}" height="13" fill="{colour}"/>',
                f'<text x="{_LEFT + length + 6:.0f}" y="{y + 11}" font-size="12">{ratio:.1f} {tool}</text>',
            ]
    box = f'viewBox="0 0 720 {50 + len(rows) * _ROW}" width="720" font-family="sans-serif" font-size="13"'
    background = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {box}>', background, *shapes, "</svg>\n"])
