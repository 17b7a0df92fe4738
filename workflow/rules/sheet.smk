# The sample sheet, as people and spreadsheets save it.
import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path

from snakemake.utils import validate

COLUMNS = ("sample", "reads", "sex", "truth", "confident")
SEXES = {"m": "male", "f": "female"}


def rows_of(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the number of its line."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield reader.line_num, [cell.strip() for cell in cells]


def titles_of(cells: list[str]) -> list[str]:
    return [cell.lstrip("#\ufeff ").lower() for cell in cells]


def find_table(path: str) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The titles, and the rows under them. The row of titles tells the separator."""
    data = Path(path).read_bytes()
    # Bytes that are not Unicode, as in a column of notes, pass through as they do in a file's name.
    text = data.decode(json.detect_encoding(data), "surrogateescape")
    for separator in "" if "\0" in text else "\t,; ":
        rows = rows_of(text, separator)
        for _, cells in rows:
            titles = titles_of(cells)
            # Between spaces, both words may also be part of a note.
            if {"sample", "reads"} <= set(titles) and (separator != " " or titles[0] in COLUMNS):
                return titles, rows
    raise WorkflowError(f"{path} has no row with the titles sample and reads. Add one, and save the sheet as text.")


def check_titles(path: str, titles: list[str]) -> None:
    for title in COLUMNS:
        if titles.count(title) > 1:
            raise WorkflowError(f"{path} has the column {title} twice. Rename one.")
    if others := [title for title in titles if title and title not in COLUMNS]:
        logger.warning(f"{path}: the columns {others} are not used. The workflow reads {', '.join(COLUMNS)}.")


def row_of(place: str, titles: list[str], cells: list[str]) -> dict[str, str]:
    """The cells that the workflow uses, by title and without the empty ones."""
    if any(cell and not any(titles[column:]) for column, cell in enumerate(cells)):
        raise WorkflowError(f"{place} has more cells than titles. Put quotes around a cell that has the separator.")
    row = {title: cell for title, cell in zip(titles, cells) if title in COLUMNS and cell}
    if "sex" in row:
        row["sex"] = SEXES.get(row["sex"].lower(), row["sex"].lower())
    try:
        validate(row, "../schemas/samples.schema.yaml")
    except WorkflowError as error:
        raise WorkflowError(f"{place} is not a sample's row. Correct it, or start a note with #.", error) from None
    return row


def read_samples(path: str) -> dict[str, dict[str, str]]:
    """The sheet's rows by sample."""
    titles, rows = find_table(path)
    check_titles(path, titles)
    samples: dict[str, dict[str, str]] = {}
    for line, cells in rows:
        # Sheets that were joined have their titles again.
        if next(filter(None, cells)).startswith("#") or titles_of(cells) == titles:
            continue
        row = row_of(f"{path}, line {line}", titles, cells)
        if samples.setdefault(row["sample"], row) is not row:
            raise WorkflowError(f"{path} has {row['sample']} twice. Put commas between a sample's files of reads.")
    if not samples:
        raise WorkflowError(f"{path} has no sample.")
    return samples
