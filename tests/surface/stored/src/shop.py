def order_total(items, rate):
    total = 0
    for item in items:
        if item.price > 0:
            total += item.price * rate
    return round(total, 2)


def quote_total(rows, rate):
    total = 0
    for row in rows:
        if row.price > 0:
            total += row.price * rate
    return round(total, 4)


def sign(x):
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None
