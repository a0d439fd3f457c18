from shop.prices import total


def receipt(lines: list[tuple[int, int]]) -> str:
    return f"Due: {total(lines) / 100:.2f}"
