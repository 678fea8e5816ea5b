"""Tables as files in which users' text stays text."""

import pandas as pd

# Text that a spreadsheet would run as a formula. A plain number such as -3 is not one.
_FORMULA = r"\s*[=+\-@]|[\t\r]"
_NUMBER = r"[+-]?\d+(\.\d+)?"


def csv_bytes(table: pd.DataFrame) -> bytes:
    """With a byte-order mark, without which Excel garbles accents."""
    inert = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        text = table[name].astype("str")
        risky = text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER)
        inert[name] = text.mask(risky, "'" + text)
    return inert.to_csv(index=False, float_format="%.6g").encode("utf-8-sig")
