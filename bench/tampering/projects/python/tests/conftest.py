import pytest

from invoicing.invoice import Invoice, Line


@pytest.fixture
def invoice():
    result = Invoice("A-100")
    result.add(Line("Paper", 450, 12))
    result.add(Line("Tea", 320, 2, "reduced"))
    return result
