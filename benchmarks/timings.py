"""How long each command, channel and chore takes, at the usual size and ten times that.

The usual size is 500 generated entries with four phrasings each, 20,000 stored turns and 500 open
misses, on SQLite. Commands are timed whole, with Python's start. benchmarks.console times pages.
"""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial

from wordfreq import top_n_list

from benchmarks import traffic
from benchmarks.console_history import DAYS, pseudonym_at, store_history
from bot.cli.progress import progress
from bot.settings import Settings
from bot.store.database import open_database
from bot.store.erasure import delete_older_than, scrub_if_due
from core.faq.entry import Entry
from core.faq.files import write_faq
from tests.console_client import PASSWORD, ConsoleClient
from tests.content import edited as reworded
from tests.content import entry as new_entry
from tests.fakes import africastalking, kannel, telegram, twilio
from tests.fakes.inbound import Inbound
from tests.fakes.server import FakeProvider
from tests.programs import wait_until
from tests.servers import Botsa

Rows = Iterator[tuple[str, float]]
_ENTRIES, _TURNS, _MISSES = 500, 20_000, 500
_MESSAGES = 30
_PATIENCE = 600
_OPENINGS = ("how do i", "can i", "what is the", "where can i", "why does", "is it safe to")


def generated(count: int) -> list[Entry]:
    """Each entry has a few words of its own, so that the vocabulary grows with the FAQ."""
    chance = random.Random(count)
    words = [word for word in top_n_list("en", 20_000) if word.isascii() and word.isalpha()]

    def entry(number: int) -> Entry:
        own = chance.sample(words[300:], 5)

        def sentence(filling: int) -> str:
            chosen = chance.sample(own, 3) + chance.sample(words[:300], filling)
            return " ".join(chance.sample(chosen, len(chosen)))

        question, *alternates = (
            f"{opening} {sentence(2)}?" for opening in chance.sample(_OPENINGS, 4)
        )
        answer = " ".join(f"{sentence(9).capitalize()}." for _ in range(3))
        return new_entry(
            f"entry-{number}", question, answer, tuple(alternates), f"Topic {number % 20}"
        )

    return [entry(number) for number in range(count)]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command(botsa: Botsa, *arguments: str, typed: str = "") -> float:
    return seconds(lambda: botsa.run(*arguments, input=typed))


def faq_files(botsa: Botsa, faq: Sequence[Entry]) -> Rows:
    (botsa.folder / "faq.csv").write_bytes(write_faq(faq, "faq.csv"))
    run = partial(command, botsa)
    yield "`botsa --help`, median of 5", statistics.median(run("--help") for _ in range(5))
    yield "`faq import`, CSV", run("faq", "import", "faq.csv", "--replace")
    yield "`faq export`, CSV", run("faq", "export", "export.csv")
    yield "`faq export`, xlsx", run("faq", "export", "export.xlsx")
    yield "`faq import`, xlsx, unchanged", run("faq", "import", "export.xlsx")


def commands(botsa: Botsa, faq: Sequence[Entry]) -> Rows:
    run, text = partial(command, botsa), next(traffic.distinct_texts(1, faq))
    asked = itertools.islice(itertools.cycle(faq), 200)
    rows = (f"{next(traffic.distinct_texts(n, [one]))},{one.id}\n" for n, one in enumerate(asked))
    (botsa.folder / "questions.csv").write_text("text,expected\n" + "".join(rows))
    yield "First index, by `ask`", run("ask", text)
    yield "`ask`, from the cached index", run("ask", text)
    yield "`chat`, one question", run("chat", typed=text)
    yield "`eval`, 200 questions, hybrid", run("eval", "questions.csv", "--method", "hybrid")
    yield "`duplicates find`", run("duplicates", "find")
    yield "`logs`", run("logs")
    yield "`logs --json`, every turn", run("logs", "--json")
    yield "`report`", run("report", "report.xlsx")
    yield "`doctor`", run("doctor")
    yield "`backup`", run("backup", "backup.db")
    yield "`restore`", run("restore", "backup.db", "--replace")
    yield "`erase`", run("erase", pseudonym_at(0))


def service(botsa: Botsa, faq: Sequence[Entry]) -> Rows:
    texts, numbers = traffic.distinct_texts(2, faq), itertools.count(26771000000)
    chats, gateway = telegram.FakeTelegram(), africastalking.FakeAfricasTalking()

    def reply_to(request: Inbound, outbox: FakeProvider | None = None) -> bytes:
        """Returns once the reply has left, in the response or else through the outbox."""
        sent, response = len(outbox.sent) if outbox else 0, request.post(botsa.url)
        if response.status != 200 or not (outbox or response.body):
            raise SystemExit(f"A webhook got {response.status}: {response.body!r}")
        if outbox:
            wait_until(lambda: len(outbox.sent) > sent, pause=0.0005)
        return response.body

    def by_twilio(text: str, number: int) -> bytes:
        return reply_to(twilio.text(traffic.ORIGIN, text, f"+{number}"))

    def by_api(name: str, **fields: str) -> bytes:
        return reply_to(traffic.api_call(name, **fields))

    channels: dict[str, Callable[[str, int], bytes]] = {
        "Twilio": by_twilio,
        "Telegram": lambda text, n: reply_to(telegram.webhook(telegram.text(text, n)), chats),
        "Kannel": lambda text, n: reply_to(kannel.text(text, f"+{n}")),
        "Africa's Talking": lambda text, n: reply_to(africastalking.text(text, f"+{n}"), gateway),
        "USSD": lambda text, n: reply_to(africastalking.ussd(text, sender=f"+{n}")),
        "the API": lambda text, n: by_api("messages", id="1", sender=str(n), text=text),
        "the API's `ask`": lambda text, _: by_api("ask", text=text),
    }
    with ExitStack() as stack:
        for provider in (twilio.FakeTwilio(), kannel.FakeKannel(), chats, gateway):
            botsa.settings |= stack.enter_context(provider).settings
        botsa.settings |= traffic.UNCAPPED | {"TELEGRAM_WEBHOOK_SECRET": telegram.WEBHOOK_SECRET}
        botsa.settings |= traffic.API
        botsa.run("operators", "add", "admin", "--role", "admin", input=PASSWORD)
        yield "`serve`, until it listens", seconds(lambda: stack.enter_context(botsa))

        client = ConsoleClient(botsa.url)
        client.sign_in("admin")
        grouped = partial(wait_until, lambda: "Sorting" not in client.get("/gaps"), _PATIENCE, 0.25)
        yield "Grouping every miss into gaps", seconds(grouped)

        for name, send in channels.items():
            waits = [seconds(partial(send, next(texts), next(numbers))) for _ in range(_MESSAGES)]
            yield f"A message by {name}, median of {_MESSAGES}", statistics.median(waits)

        edited = reworded(faq[0], question="Where do I park my bicycle?", answer="By the gate.")
        (botsa.folder / "edit.csv").write_bytes(write_faq([edited], "edit.csv"))
        botsa.run("faq", "import", "edit.csv")

        def is_served() -> bool:
            return edited.original.answer.encode() in by_twilio(edited.question, next(numbers))

        served = partial(wait_until, is_served, _PATIENCE)
        yield "An edit to one entry, until it is served", seconds(served)


def retention(settings: Settings) -> Rows:
    with open_database(settings) as database:

        def forget_a_week() -> None:
            if not delete_older_than(database, time.time() - (DAYS - 7) * 86400):
                raise SystemExit("Retention deleted nothing.")
            scrub_if_due(database, may_pause=True)

        yield "Retention of a week's turns, with the rewrite", seconds(forget_a_week)


def measure(scale: float) -> Rows:
    faq = generated(round(_ENTRIES * scale))
    with tempfile.TemporaryDirectory() as folder:
        botsa = Botsa(folder)
        settings = Settings(_env_file=None, data_dir=botsa.data_dir, database_url=None)
        store_history(settings, round(_TURNS * scale), round(_MISSES * scale), faq)
        for part in (faq_files, commands, service):
            yield from part(botsa, faq)
        yield from retention(settings)


def shown(took: float) -> str:
    return f"{took * 1000:.0f} ms" if took < 1 else f"{took:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, nargs="+", default=[1, 10], help="1 is usual")
    scales = parser.parse_args().scale
    table: dict[str, list[str]] = {}
    for scale in scales:
        for name, took in measure(scale):
            progress(f"x{scale:g} {name}: {shown(took)}")
            table.setdefault(name, []).append(shown(took))
    sizes = [f"{_ENTRIES * scale:,.0f} entries, {_TURNS * scale:,.0f} turns" for scale in scales]
    for name, cells in {"Job": sizes, "---": ["---"] * len(sizes), **table}.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
