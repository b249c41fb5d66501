"""Reads and writes amounts, which are kept in pence or cents."""

import re

from earmark_analysis.errors import InputError

_SIGNS = {"GBP": "£", "USD": "$", "EUR": "€"}
_UNIT = "[£$€]|GBP|USD|EUR"
#: Three digits after a comma or a point are thousands to some people and decimals to others.
_AMOUNT = re.compile(rf"(?:({_UNIT}) ?)?([0-9]{{1,6}})(?:[.,]([0-9]{{1,2}}))?(?: ?({_UNIT}))?")


def read_amount(text: str, currency: str = "") -> int:
    """With no currency, any sign will do.

    >>> read_amount("1,50", "GBP"), read_amount("£1.5", "GBP"), read_amount("30 usd", "USD")
    (150, 150, 3000)
    """
    found = _AMOUNT.fullmatch(" ".join(text.upper().split()))
    if found is None:
        raise InputError(
            f"'{text[:30]}' cannot be read as an amount. Write it like 1.50 or 1200, with at most "
            "two decimals and nothing between the thousands."
        )
    before, whole, decimals, after = found.groups("")
    if currency and {before, after} - {"", currency, _SIGNS.get(currency)}:
        raise InputError(f"'{text[:30]}' is in another currency. This study pays in {currency}.")
    if not (amount := int(whole) * 100 + int(decimals.ljust(2, "0"))):
        raise InputError("An amount must be above 0.")
    return amount


def plain(amount: int) -> str:
    """As Prolific's forms and `read_amount` take it.

    >>> plain(120005)
    '1200.05'
    """
    return f"{amount // 100}.{amount % 100:02d}"


def money(amount: int, currency: str) -> str:
    """
    >>> money(150, "GBP"), money(5, "SEK")
    ('£1.50', 'SEK 0.05')
    """
    return _SIGNS.get(currency, f"{currency} ") + plain(amount)
