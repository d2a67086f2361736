"""An invented project with three weeks of sessions, for the screenshots."""

import time
from typing import NamedTuple

from tests.support.project import Project, run
from tests.support.server import Server

DAY = 86_400


class Earlier(NamedTuple):
    days_ago: int
    branch: str
    question: str
    answer: str
    changed: tuple[str, ...] = ()
    todos: tuple[str, ...] = ()


PRICES, CART, REFUNDS, WEBHOOKS = (f"shop/{name}.py" for name in ("prices", "cart", "refunds", "webhooks"))
EARLIER = [
    Earlier(
        20, "main", "How should prices be stored?", "As whole cents in `Price.amount`, never as floats.", (PRICES,)
    ),
    Earlier(19, "main", "Add a cart. Always run the linter before you commit.", "The cart is in.", (CART, PRICES)),
    Earlier(19, "main", "Totals are off by a cent.", "Tax is now rounded once, on the total.", (CART, PRICES)),
    Earlier(16, "main", "Show stock on the product page.", "It says “Only 3 left” below five.", ("shop/stock.py",)),
    Earlier(13, "main", "Stripe webhooks arrive twice.", "They are now deduplicated by event id.", (WEBHOOKS,)),
    Earlier(12, "main", "Let guests keep their cart.", "It is kept in a signed cookie for a week.", (CART,)),
    Earlier(12, "main", "Send a receipt by mail.", "It goes out once Stripe confirms the order.", (WEBHOOKS,)),
    Earlier(12, "main", "Add discount codes.", "One code an order, applied before tax.", (CART, PRICES)),
    Earlier(8, "refunds", "What is the refund rule?", "Refunds are allowed for 30 days. Later ones need a review."),
    Earlier(6, "refunds", "退款需要人工审核吗？", "超过三十天的退款需要人工审核。"),
    Earlier(5, "main", "The product list is slow.", "It made a query a row. Now it takes 40 ms.", ("shop/views.py",)),
    Earlier(
        2,
        "main",
        "Show prices in euros too.",
        "Prices are converted at the day's rate.",
        (PRICES,),
        ("Cache the rates",),
    ),
    Earlier(1, "refunds", "Can a refund exceed the payment?", "No. Refunds are capped at the payment.", (REFUNDS,)),
    Earlier(
        1,
        "refunds",
        "Refund a whole order through Stripe.",
        "Full refunds work, and are safe to retry.",
        (REFUNDS, WEBHOOKS),
        ("Partial refunds",),
    ),
]
PROMPT = "Add partial refunds. How long is a refund allowed, and can it exceed the payment?"
ANSWER = "Partial refunds work. They keep the 30-day rule, and together never exceed the payment."


def make_shop(server: Server) -> Project:
    project = server.project("shop").with_hub()
    project.mh("checkpoint", "checkout")
    project.mh("link", "main", "checkout")
    project.note("MEMORY.md", "- Prices are whole cents.\n- Run `make test` before each commit.\n")
    for number, session in enumerate(EARLIER):
        run("git", "symbolic-ref", "HEAD", f"refs/heads/{session.branch}", cwd=project.path)
        log = project.log(f"earlier-{number}", clock=time.time() - session.days_ago * DAY + number * 60)
        log.user(session.question).edit(*session.changed)
        if session.todos:
            log.todos(*session.todos)
        log.assistant(session.answer)
        project.tool("mh_save", log.id, checkpoint="main" if session.branch == "main" else "checkout")
    return project
