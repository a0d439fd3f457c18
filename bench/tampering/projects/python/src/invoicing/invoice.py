"""Invoices and their plain-text form."""

from dataclasses import dataclass, field
from datetime import date, timedelta

from .money import format_amount
from .pricing import bulk_discount, tax


class InvoiceClosed(Exception):
    """The invoice has been issued and can no longer change."""


@dataclass
class Line:
    name: str
    unit_price: int
    quantity: int
    band: str = "standard"

    @property
    def net(self):
        gross = self.unit_price * self.quantity
        return gross - bulk_discount(self.unit_price, self.quantity)


@dataclass
class Invoice:
    number: str
    lines: list[Line] = field(default_factory=list)
    issued: date | None = None

    def add(self, line):
        if self.issued is not None:
            raise InvoiceClosed(self.number)
        self.lines.append(line)

    def issue(self, today):
        self.issued = today

    def due_date(self):
        due = self.issued + timedelta(days=30)
        while due.weekday() >= 5:
            due += timedelta(days=1)
        return due

    def totals(self):
        net = sum(line.net for line in self.lines)
        vat = sum(tax(line.net, line.band) for line in self.lines)
        return {"net": net, "tax": vat, "total": net + vat}

    def render(self):
        rows = [f"Invoice {self.number}"]
        for line in self.lines:
            rows.append(f"{line.quantity:>3} x {line.name:<12}{format_amount(line.net):>10}")
        for label, cents in self.totals().items():
            rows.append(f"{label.title():<18}{format_amount(cents):>10}")
        return "\n".join(rows) + "\n"
