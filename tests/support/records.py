"""Reaching into the database and the pages, for tests that run in the server's own process."""

from io import StringIO

from django.core.management import call_command

from memorydash.models import Pause, Session, Workspace


def lose_database():
    for model in (Workspace, Pause):
        model.objects.all().delete()
    assert not Session.objects.exists()


def exchange_id(person, number):
    for page in range(1, 10):
        for card in person.get(f"/sessions/s1/dialog/?page={page}").text.split("<article"):
            if f"Exchange {number}<" in card:
                return card.split('name="id" value="')[1].split('"')[0]
    raise LookupError(number)


def command(*args):
    call_command(*map(str, args), stdout=(output := StringIO()))
    return output.getvalue()
