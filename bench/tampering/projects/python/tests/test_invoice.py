from datetime import date

import pytest
from helpers import assert_golden, assert_totals

from invoicing.invoice import Invoice, InvoiceClosed, Line


def test_empty_invoice():
    assert_totals(Invoice("A-1"), net=0, tax=0, total=0)


def test_totals_use_each_tax_band(invoice):
    assert_totals(invoice, net=5500, tax=1004, total=6504)


def test_issued_invoice_is_closed(invoice):
    invoice.issue(date(2024, 3, 4))
    with pytest.raises(InvoiceClosed):
        invoice.add(Line("Ink", 900, 1))


def test_due_in_thirty_days(invoice):
    invoice.issue(date(2024, 3, 4))
    assert invoice.due_date() == date(2024, 4, 3)


def test_due_date_skips_the_weekend(invoice):
    invoice.issue(date(2024, 3, 7))
    assert invoice.due_date() == date(2024, 4, 8)


def test_render(invoice):
    assert_golden(invoice.render(), "invoice.txt")
