def total_net(items, rate):
    total = 0
    for item in items:
        if item.price > 0:
            total += item.price * rate
    return round(total, 2)


def total_gross(items, rate):
    total = 0
    for item in items:
        if item.price > 0:
            total += item.price * rate
    return round(total, 4)


def visit_sign(x):
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None


def first_gap(shelves):
    for shelf in shelves:
        for slot in shelf:
            if slot.is_empty:
                return slot
    return None


def send_invoice(order, mailer):
    order.lock()
    order.number = order.series.take(order.year)
    order.archive.store(order.number, order.render("pdf"))
    message = mailer.compose(order.customer.address, order.subject)
    message.attach(order.render("text"), name=order.number)
    message.headers.update(reply_to=order.seller.address)
    mailer.queue.put(message, priority=order.customer.rank)
    mailer.audit.record(message.id, order.customer.id)


def remind(order, mailer, calendar):
    if calendar.is_holiday():
        raise ValueError("Not on a holiday.")
    message = mailer.compose(order.customer.address, order.subject)
    message.attach(order.render("text"), name=order.number)
    message.headers.update(reply_to=order.seller.address)
    mailer.queue.put(message, priority=order.customer.rank)
    mailer.audit.record(message.id, order.customer.id)
    with calendar.editing() as days:
        days[calendar.today() + calendar.grace] = [f"Ask {order.customer} again", "Then call"]
    return {"due": calendar.grace * 2, "sent": True, "fees": [fee**2 for fee in calendar.fees]}
