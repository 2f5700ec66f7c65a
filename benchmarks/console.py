"""How quick each console page is over a long history, and what webhooks feel of the console."""

import argparse
import gzip
import itertools
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks import traffic
from benchmarks.console_history import store_history
from bot.settings import Settings
from core.faq.files import write_faq
from core.starter import starter_entries
from tests.console_client import PASSWORD, ConsoleClient, Page
from tests.content import entry as new_entry
from tests.fakes.twilio import FakeTwilio
from tests.programs import wait_until
from tests.servers import Botsa, Postgres

_REPEATS = 5
_WEBHOOKS_A_SECOND = 20
_PATIENCE = 1200


def pages(turns: int) -> dict[str, str]:
    day, entry = (datetime.now(UTC) - timedelta(days=60)).date(), starter_entries()[-1].id
    return {
        "Overview": "",
        "Overview, a year": "?days=365",
        "Inbox": "/inbox",
        "Inbox, page 150 of misses": "/inbox?only=miss&page=150",
        "Live log": "/log",
        "Live log, a common word": "/log?q=condom",
        "Live log, an absent word (first step)": "/log?q=zebra",
        "Live log, three filters": f"/log?channel=telegram&outcome=urgent&from={day}&to={day}",
        "Live log, one entry": f"/log?entry={entry}",
        "Live log, one sender": "/log?sender=3fa9c",
        "Live log, one language": "/log?language=sw",
        "Live log, failed replies": "/log?outcome=undelivered",
        "Conversation": f"/turns/{turns // 2}",
        "Gaps": "/gaps",
        "One gap": f"/gaps/{turns // 2}",
        "Suggestions": "/gaps/suggestions",
        "Audit": "/audit",
        "FAQ, searched": "/faq?q=test",
        "Editor": f"/faq/entry?id={entry}",
        "Review queue": "/faq/queue",
        "Languages": "/faq/languages",
        "Word lists": "/faq/lexicon",
        "The report of a year": "/report.csv?days=365",
        "Urgent categories": "/faq/urgent",
        "History": "/faq/history",
        "Try it": "/try",
        "Team": "/team",
    }


def ok(page: Page) -> Page:
    if page.status != 200:
        raise SystemExit(f"{page.path} gave {page.status}: {page.text}")
    return page


def timed_row(name: str, work: Callable[[], object], size: str = "") -> None:
    times = []
    for _ in range(_REPEATS):
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1000)
    print(f"| {name} | {statistics.median(times):.0f} | {max(times):.0f} | {size} |", flush=True)


def time_pages(botsa: Botsa, client: ConsoleClient, turns: int) -> None:
    print("\n| page | median, ms | slowest, ms | KB sent |\n| --- | --- | --- | --- |")
    for name, path in pages(turns).items():
        size = len(gzip.compress(ok(client.get(path)).body, 5)) / 1024
        timed_row(name, lambda path=path: ok(client.get(path)), f"{size:.1f}")
    timed_row("`botsa logs --last 50`", lambda: botsa.run("logs", "--last", 50))


class Webhooks:
    """A steady stream of signed texts, each timed from when it was due."""

    def __init__(self, url: str) -> None:
        self._url, self._requests = url, traffic.signed_webhooks(seed=5)

    @contextmanager
    def during(self, name: str) -> Iterator[None]:
        done, waits, started = threading.Event(), [], time.perf_counter()

        def send() -> None:
            for number in itertools.count():
                request, due = next(self._requests), started + number / _WEBHOOKS_A_SECOND
                if done.wait(due - time.perf_counter()) and number > 1:
                    return
                is_answered = request.post(self._url).status == 200
                waits.append((time.perf_counter() - due) * 1000 if is_answered else float("inf"))

        sender = threading.Thread(target=send)
        sender.start()
        try:
            yield
            seconds = time.perf_counter() - started
        finally:
            done.set()
            sender.join()
        row = f"{seconds:.1f} | {statistics.median(waits):.0f} | {max(waits):.0f}"
        print(f"| {name} | {row} |", flush=True)


def time_work(botsa: Botsa, client: ConsoleClient, turns: int, imported: int) -> None:
    def until(condition: Callable[[], bool]) -> None:
        wait_until(lambda: time.sleep(0.2) or condition(), _PATIENCE)

    def publish(review: Page) -> None:
        ok(review.press("Publish"))
        until(lambda: "is learning" not in client.get("/pulse"))

    print("\n| meanwhile | took, s | webhook median, ms | slowest, ms |\n| --- | --- | --- | --- |")
    webhooks = Webhooks(botsa.url)
    with webhooks.during("Nothing"):
        time.sleep(5)
    with webhooks.during("Loading every page three times, without a pause"):
        for path in list(pages(turns).values()) * 3:
            ok(client.get(path))
    editor = client.get(f"/faq/entry?id={starter_entries()[0].id}")
    review = ok(editor.press("Review the change", alternates="a wording that is new"))
    with webhooks.during("Previewing an edit"):
        ok(review.impact())
    with webhooks.during("Publishing it, until it is served"):
        publish(review)
    with webhooks.during("Teaching a gap, until it is served"):
        gap = client.get(f"/gaps/{turns // 2}")
        wording = {f"wording-{gap.form('Dismiss')[1]['use'][0]}": "another wording that is new"}
        ok(gap.press("Add the wording to this entry", entry=starter_entries()[1].id, **wording))
        until(lambda: "is learning" not in client.get("/pulse"))
    questions = itertools.islice(traffic.distinct_texts(seed=6), imported)
    entries = [new_entry(f"e{n}", text, f"Answer {n}. " * 20) for n, text in enumerate(questions)]
    workbook = write_faq(entries, "faq.xlsx")
    with webhooks.during(f"Reading a workbook of {imported:,} entries"):
        review = ok(client.upload("faq.xlsx", workbook, mode="replace"))
    with webhooks.during("Publishing them, until they are served"):
        publish(review)
    with webhooks.during("Exporting them"):
        ok(client.get("/faq/export.xlsx"))


def wait_for_gaps(client: ConsoleClient, notice: str) -> None:
    wait_until(lambda: time.sleep(0.5) or notice not in ok(client.get("/gaps")), _PATIENCE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1_000_000)
    parser.add_argument("--misses", type=int, default=5000)
    parser.add_argument("--imported", type=int, default=3000, help="entries in the imported FAQ")
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--index", type=Path, help="an index folder to reuse")
    options = parser.parse_args()

    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        url = stack.enter_context(Postgres()).new_database() if options.postgresql else None
        settings = stack.enter_context(FakeTwilio()).settings | traffic.UNCAPPED
        botsa = Botsa(folder, settings | {"BOTSA_DATABASE_URL": url or ""}, index=options.index)
        stored = Settings(_env_file=None, data_dir=botsa.data_dir, database_url=url)
        store_history(stored, options.turns, options.misses)
        botsa.run("operators", "add", "admin", "--role", "admin", input=PASSWORD)
        botsa.run("ask", "hello")  # trains the index now, and not while pages are timed
        client = ConsoleClient(stack.enter_context(botsa).url)
        ok(client.sign_in("admin"))

        started = time.perf_counter()
        wait_for_gaps(client, "into groups")
        print(f"{options.turns:,} turns on {'PostgreSQL' if url else 'SQLite'}.", end=" ")
        print(f"Grouping {options.misses:,} new misses took {time.perf_counter() - started:.0f} s.")
        wait_for_gaps(client, "Sorting")
        print(f"Settled ones were all asked again after {time.perf_counter() - started:.0f} s.")
        time_pages(botsa, client, options.turns)
        time_work(botsa, client, options.turns, options.imported)


if __name__ == "__main__":
    main()
