import json

import pytest
from helpers import DATA

from invoicing.pricing import apply_voucher, bulk_discount, late_fee, tax

TAX_CASES = json.loads((DATA / "tax_cases.json").read_text())


@pytest.mark.parametrize("case", TAX_CASES)
def test_tax(case):
    assert tax(case["cents"], case["band"]) == case["tax"]


def test_no_bulk_discount_below_threshold():
    assert bulk_discount(100, 9) == 0


def test_bulk_discount_at_threshold():
    assert bulk_discount(100, 10) == 100


def test_voucher_is_subtracted():
    assert apply_voucher(1000, 250) == 750


def test_voucher_never_goes_negative():
    assert apply_voucher(200, 250) == 0


def test_late_fee_counts_full_months():
    assert late_fee(10000, 29) == 0
    assert late_fee(10000, 65) == 400
