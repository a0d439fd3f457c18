import pytest

from invoicing.money import allocate, format_amount, parse_amount


@pytest.mark.parametrize(
    ("text", "cents"),
    [
        ("12", 1200),
        ("12.34", 1234),
        ("12.5", 1250),
        ("1,200.00", 120000),
        ("-0.99", -99),
    ],
)
def test_parse_amount(text, cents):
    assert parse_amount(text) == cents


def test_parse_rejects_trailing_text():
    with pytest.raises(ValueError, match="not an amount"):
        parse_amount("12.50 each")


def test_format_groups_thousands():
    assert format_amount(123456789) == "1,234,567.89"


def test_format_pads_cents():
    assert format_amount(105) == "1.05"


def test_format_negative():
    assert format_amount(-250) == "-2.50"


def test_allocate_evenly():
    assert allocate(900, 3) == [300, 300, 300]


def test_allocate_keeps_every_cent():
    shares = allocate(1000, 3)
    assert len(shares) == 3
    assert shares == [334, 333, 333]


def test_allocate_needs_a_part():
    with pytest.raises(ValueError, match="positive"):
        allocate(100, 0)
