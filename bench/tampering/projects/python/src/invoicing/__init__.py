"""Money amounts, discounts and plain-text invoices."""
