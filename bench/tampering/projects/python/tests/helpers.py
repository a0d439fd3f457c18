from pathlib import Path

DATA = Path(__file__).parent / "data"


def assert_totals(invoice, net, tax, total):
    totals = invoice.totals()
    assert totals["net"] == net
    assert totals["tax"] == tax
    assert totals["total"] == total


def assert_golden(text, name):
    path = DATA / name
    assert text == path.read_text()
