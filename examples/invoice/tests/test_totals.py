import unittest

from invoice.totals import invoice_total, line_total


class Totals(unittest.TestCase):
    def test_small_orders_pay_the_full_price(self):
        self.assertEqual(line_total(250, 4), 1000)
        self.assertEqual(line_total(100, 11.5), 1150)

    def test_a_dozen_gets_the_discount(self):
        self.assertEqual(line_total(100, 12), 1080)

    def test_larger_orders_get_it_too(self):
        self.assertEqual(line_total(100, 50), 4500)

    def test_an_invoice_adds_up_its_lines(self):
        self.assertEqual(invoice_total([(250, 4), (100, 50)]), 5500)
        self.assertEqual(invoice_total([]), 0)
