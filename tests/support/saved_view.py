"""The forms of a saved session's page, as a browser with no JavaScript would find and send them."""

import html
import re
from urllib.parse import urlencode

HTMX = {"HX-Request": "true"}


def text_of(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page))


class SavedView:
    def __init__(self, person, saved_id, tab="/sessions/s1/"):
        self.person, self.id, self.tab = person, saved_id, tab

    def get(self, **query):
        return self.person.get(f"{self.tab}saved/?{urlencode({'id': self.id, **query})}", headers=HTMX).text

    def post(self, route, **fields):
        return self.person.post(f"{self.tab}saved/{route}/", {"id": self.id, **fields}, headers=HTMX)

    def seen(self, number):
        return re.search(rf'exchange={number}&amp;do=edit&amp;seen=([\w-]+)"', self.get(exchange=number))[1]

    def whole(self):
        return re.search(r'name="seen" value="(\w+)"', self.get(do="delete-session"))[1]

    def edit(self, number, question, answer):
        return self.post("edit", seen=self.seen(number), question=question, answer=answer)

    def delete(self, number):
        return self.post("delete-exchange", seen=self.seen(number))

    def delete_session(self):
        return self.post("delete", seen=self.whole())

    def move(self, checkpoint):
        return self.post("move", checkpoint=checkpoint)
