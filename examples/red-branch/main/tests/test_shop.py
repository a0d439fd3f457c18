import unittest

from shop import prices
from shop.receipt import receipt


class Shop(unittest.TestCase):
    def test_lines_add_up(self):
        self.assertEqual(prices.total([(250, 4), (100, 3)]), 1300)

    def test_the_receipt_shows_what_is_due(self):
        self.assertEqual(receipt([(250, 4)]), "Due: 10.00")
