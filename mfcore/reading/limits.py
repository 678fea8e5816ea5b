"""How much data is accepted. The page and every refusal quote these figures."""

from mfcore.errors import UserError

GB = 1024**3
UPLOAD_BYTES = GB
UNPACKED_BYTES = 4 * GB
RATINGS = 120_000_000
SHEET_CELLS = 20_000_000
SIDE_FILE_CELLS = 50_000_000
COLUMNS = 50_000
LINE_BYTES = 8 * 1024**2


def summary() -> str:
    return (
        f"Limits: {UPLOAD_BYTES // GB} GB an upload (larger files go in the data folder), "
        f"{UNPACKED_BYTES // GB} GB unpacked, {RATINGS // 10**6} million ratings, "
        f"{SHEET_CELLS // 10**6} million cells in a spreadsheet."
    )


def check_unpacked(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise UserError(
            f"This file holds more than the limit of {UNPACKED_BYTES / GB:g} GB unpacked. "
            "Leave out the columns that aren't needed, or use a part of it."
        )


def check_ratings(count: int) -> None:
    if count > RATINGS:
        raise UserError(
            f"This file holds more than the limit of {RATINGS:,} ratings. "
            "Use a part of it, such as the latest years."
        )


def check_line(size: int) -> None:
    if size > LINE_BYTES:
        raise UserError(
            f"This file has a line longer than the limit of {LINE_BYTES >> 20} MB. "
            "Save it as a table with one row per rating."
        )


def check_ragged(cells: int) -> None:
    """For one piece of a text file, whose short rows are filled out to the width of its header."""
    if cells > SHEET_CELLS:
        raise UserError(
            "This file's rows are far shorter than its header. "
            "Save it with one row per rating: user, item, rating."
        )


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise UserError(
            f"This file has more than the limit of {COLUMNS:,} columns. "
            "Save it with one row per rating: user, item, rating."
        )
