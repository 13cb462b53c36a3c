"""Figures, tables and clips for the chapters, which say ``from motionbook import plots``."""

from motionbook.plots.charts import plot_confusion, plot_cost, plot_rates, plot_sweep
from motionbook.plots.page import absent, plain, say, show_html, show_table
from motionbook.plots.pictures import as_rgb, show_clip, show_images, side_by_side

# Loaded here, before the function of its name, or it would later take that function's place.
from motionbook.plots.report import figure_html, mistakes_html
from motionbook.plots.results import (
    choice_table,
    confusion_counts,
    count_table,
    difference_table,
    pooled_by,
    rate_table,
    report,
    wide_table,
)
from motionbook.plots.seen import clip_of, picture_of
from motionbook.plots.slider import show_figure, show_slider
from motionbook.plots.style import COLOURS, GREY, literal, use_style

__all__ = [
    "COLOURS",
    "GREY",
    "absent",
    "as_rgb",
    "choice_table",
    "clip_of",
    "confusion_counts",
    "count_table",
    "difference_table",
    "figure_html",
    "literal",
    "mistakes_html",
    "picture_of",
    "plain",
    "plot_confusion",
    "plot_cost",
    "plot_rates",
    "plot_sweep",
    "pooled_by",
    "rate_table",
    "report",
    "say",
    "show_clip",
    "show_figure",
    "show_html",
    "show_images",
    "show_slider",
    "show_table",
    "side_by_side",
    "use_style",
    "wide_table",
]
