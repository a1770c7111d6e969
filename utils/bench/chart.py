"""Draws grouped bars as SVG."""

from collections.abc import Mapping
from html import escape

COLOURS = ("#2b6cb0", "#dd8a2e", "#3f9d6b", "#8a5fb0")
WIDTH, LEFT, TOP, BAR, GAP = 680, 90, 40, 16, 10


def bar_chart(title: str, groups: Mapping[str, Mapping[str, float]]) -> str:
    scale = (WIDTH - LEFT - 130) / max(max(bars.values()) for bars in groups.values())
    parts = [f'<text x="{LEFT}" y="22" font-weight="bold">{escape(title)}</text>']
    y = TOP
    for group, bars in groups.items():
        middle = y + len(bars) * BAR // 2 + 4
        parts.append(f'<text x="{LEFT - 8}" y="{middle}" text-anchor="end">{escape(group)}</text>')
        for index, (label, value) in enumerate(bars.items()):
            length, colour = round(value * scale), COLOURS[index % len(COLOURS)]
            parts += [
                f'<rect x="{LEFT}" y="{y}" width="{length}" height="{BAR - 2}" fill="{colour}"/>',
                f'<text x="{LEFT + length + 5}" y="{y + 12}">{value:.1f}, {escape(label)}</text>',
            ]
            y += BAR
        y += GAP
    size = f'width="{WIDTH}" height="{y}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
