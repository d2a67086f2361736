"""Every page and fragment at 5,000 sessions and 2,000 logs, beside the map's own /api/map."""

import http.client
import re
from contextlib import closing
from statistics import median
from urllib.parse import urlsplit

import psutil

from benchmarks.stage import SHAPES, Stage, milliseconds, resident, table
from tests.support.browser import chromium
from tests.support.server import Server

VIEWS = """- map/ pulse/ status/ controls/ checkpoints/ saved/?id={} dialog/ given/ notes/ search/?q=test sync/
overview/ overview/read-on/ overview/2026-03-01/"""
IDLE_SECONDS = 60


def get(port: int, path: str, headers: dict[str, str]) -> http.client.HTTPResponse:
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        response.read()
    assert response.status < 400, path
    return response


def pages(server: Server, seed: int) -> None:
    stage = Stage(server, seed, *SHAPES["5,000 in 100 checkpoints"])
    for number in range(2000):
        stage.project.log(f"old-{number}").chat(number)
        stage.project.start(f"old-{number}", budget=0)
    stage.project.start(stage.session)
    stage.project.search("first")
    for _turn in range(20):
        stage.chat()
    stage.save()
    signed_in = get(server.port, "?".join(urlsplit(server.link())[2:4]), {})
    cookies = {"Cookie": "; ".join(cookie.split(";")[0] for cookie in signed_in.headers.get_all("Set-Cookie", []))}
    base = f"/sessions/{stage.session}/"
    port, token = re.findall(r":(\d+)/\?t=([\w-]+)", server.request("GET", f"{base}map/")[1])[0]

    def after_a_save(path: str, headers: dict[str, str]) -> float:
        stage.chat()
        stage.save()
        return milliseconds(lambda: get(server.port, path, headers))

    theirs = median(milliseconds(lambda: get(int(port), f"/api/map?t={token}", {})) for _ in range(5))
    saved = min(stage.project.files())
    views = VIEWS.format(f"x/{saved.name}").split()
    paths = ["/", "/health/", "/admin/memorydash/configuration/1/change/", *(base + view.strip("-") for view in views)]
    times = {path: median(after_a_save(path, cookies) for _ in range(5)) for path in paths}
    rows = (
        [f"`{path.replace(base, '…/').partition('?')[0]}`", f"{ms:.1f}", f"{ms / theirs:.3f}"]
        for path, ms in times.items()
    )
    table(["Page", "ms", f"Of `/api/map` ({theirs:.0f} ms)"], rows)

    with chromium() as browser:
        page = browser.new_page()
        page.goto(server.link())
        page.goto(server.address["url"] + base)
        page.wait_for_timeout(8000)
        processes = [psutil.Process(server.address["pid"]), *server.maps()]
        for process in processes:
            process.cpu_percent()
        page.wait_for_timeout(IDLE_SECONDS * 1000)
        shares = [f"{process.cpu_percent():.2f}%" for process in processes]
    table(["With a tab open and idle", "Server", "Its map"], [["Of one core", *shares]])


def memory(server: Server, seed: int) -> None:
    server.close()
    server.start()
    large = Stage(server, seed, *SHAPES["5,000 in 100 checkpoints"])
    stages = [Stage(server, seed + number, 3, 20, False) for number in range(49)]
    rows = []
    for number in range(2000):
        stage = stages[number // 2 % len(stages)] if number % 2 else large
        if number % 7 == 0:
            stage.new_session()
        stage.chat()
        stage.save()
        stage.start(stage.prompt())
        stage.project.search(stage.prompt())
        stage.project.tool("mh_status", stage.session)
        server.request("GET", f"/sessions/{stage.session}/checkpoints/")
        if number + 1 in (200, 1000, 2000):
            rows.append([f"{5 * (number + 1):,}", f"{resident(server):.0f} MB"])
    table(["Requests, over 50 workspaces", "Resident"], rows)
