"""Prices are whole cents."""

BULK_FROM = 12
BULK_PERCENT = 10


def discount_percent(quantity: float) -> int:
    if quantity > BULK_FROM:
        return BULK_PERCENT
    return 0


def line_total(unit_price: int, quantity: float) -> int:
    gross = unit_price * quantity
    return round(gross - gross * discount_percent(quantity) / 100)


def invoice_total(lines: list[tuple[int, float]]) -> int:
    return sum(line_total(unit_price, quantity) for unit_price, quantity in lines)
