"""Tax and discounts."""

TAX_RATES = {"standard": 20, "reduced": 5, "zero": 0}
BULK_THRESHOLD = 10
BULK_PERCENT = 10


def percent_of(cents, percent):
    """Half a cent rounds up."""
    return (cents * percent + 50) // 100


def tax(cents, band):
    return percent_of(cents, TAX_RATES[band])


def bulk_discount(unit_price, quantity):
    if quantity >= BULK_THRESHOLD:
        return percent_of(unit_price * quantity, BULK_PERCENT)
    return 0


def apply_voucher(cents, voucher):
    """A voucher never takes the amount below zero."""
    return max(cents - voucher, 0)


def late_fee(cents, days_late):
    """Two percent for each full 30 days."""
    return percent_of(cents, 2 * (days_late // 30))
