"""Tables as HTML in which text stays text, for notebooks and reports."""

import html
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:  # it is slow to import, and a command's answers need none of it
    import pandas as pd

Row = TypeVar("Row", bound=tuple[Any, ...])


def table_html(table: Any, caption: str = "", digits: int = 2) -> str:
    """A data frame, or rows that make one. Neither tags nor mathematics in a cell are obeyed."""
    import pandas as pd

    table = pd.DataFrame(table)
    labelled = any(table.index.names) or table.index.dtype.kind != "i"
    if labelled:
        table = table.rename_axis(index=[name or "" for name in table.index.names]).reset_index()
    markup = table.rename_axis(columns=[None] * table.columns.nlevels).to_html(
        index=False, border=0, na_rep="–", justify="left", float_format=f"{{:.{digits}f}}".format
    )
    title = f'<div class="results-title">{html.escape(caption)}</div>' if caption else ""
    markup = f'{title}<div class="results">{markup}</div>'
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


class Rows(list[Row]):
    """A list of named tuples that is a table too: ``rows["label"]`` is a column."""

    def table(self) -> "pd.DataFrame":
        """The rows as a data frame."""
        import pandas as pd

        return pd.DataFrame(list(self))

    @property
    def columns(self) -> list[str]:
        """The columns' names."""
        return list(self.table().columns)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self.table()[key]
        return (
            Rows(super().__getitem__(key)) if isinstance(key, slice) else super().__getitem__(key)
        )

    def _repr_html_(self) -> str:
        caption = f"The first 60 of {len(self)} rows" if len(self) > 60 else ""
        return table_html(self.table().head(60).map(_briefly), caption)


def _briefly(cell: Any) -> Any:
    if not isinstance(cell, dict):
        return cell
    return ", ".join(f"{name} {value:.2f}" for name, value in list(cell.items())[:3])
