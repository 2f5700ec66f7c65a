import csv
import gzip
from datetime import UTC, datetime, timedelta

from tests.bot.console.clinic import COST, HOURS, MISS, URGENT


def test_the_log_filters(answering, bo):
    texts = [HOURS.question, COST.question, MISS, "100% zzyzx"]
    for words in texts:
        answering.text(words)
    today = datetime.now(UTC).date()

    def found(query):
        return [
            words for words in texts if f">{words}</a>".encode() in bo.get(f"/log?{query}").body
        ]

    assert found("") == found(f"channel=twilio&from={today - timedelta(1)}&to={today}") == texts
    assert found("q=OPEN+clinic") == found("entry=hours") == texts[:1]
    assert found("outcome=answer") == texts[:2]
    assert found("q=%25") == texts[3:]
    assert found("channel=telegram") == found(f"from={today + timedelta(1)}") == []
    assert found(f"to={today - timedelta(2)}") == found("outcome=undelivered") == []
    answering.change("replies", state="failed", error="30003")
    assert found("outcome=undelivered") == texts
    assert "4 Failed sends" in bo.get("")


def test_a_turn_shows_how_it_was_read(answering, bo):
    answering.text("wen is the clinic open")
    page = bo.get("/log").follow("wen is")
    assert f"Read as when is the clinic open {HOURS.question}" in page
    assert "Bot Sent 1 segment" in page


def test_a_poll_costs_nothing_until_something_changes(answering, bo):
    tag = bo.get("/log", {"X-Poll": "none"}).headers["ETag"]
    same = bo.get("/log", {"X-Poll": tag})
    answering.text(MISS)
    new = bo.get("/log", {"X-Poll": tag, "Accept-Encoding": "gzip"})
    assert MISS.encode() in gzip.decompress(new.body)
    assert same.status == 204


def test_counts_leave_out_the_simulator_and_hold_no_text(answering, bo, tmp_path):
    for words in (HOURS.question, HOURS.question, MISS):
        answering.text(words)
    assert COST.original.answer in bo.get("/try").press("Send", text=COST.question)
    bo.post("/try", text=URGENT)
    page = bo.get("")
    for shown in ("3 questions", "Answered 2 (67%)", "0 Urgent, waiting", "Visits 2", "about 1.50"):
        assert shown in page

    answering.botsa.run("report", tmp_path / "report.csv")
    written = (tmp_path / "report.csv").read_bytes()
    assert written == bo.get("/report.csv").body
    rows = list(csv.reader(written.decode().splitlines()))
    assert ["Totals", "Messages received", "3"] in rows
    assert ["Answers by topic", "Visits", "2"] in rows
    assert b"football" not in written
    earlier = answering.botsa.run("report", "--from", "2020-01-01", "--to", "2020-12-31")
    assert " 0  Messages received" in earlier.stdout


def test_each_operator_has_a_phone_of_their_own(answering, ada, bo):
    page = bo.get("/try?app=telegram").press("Send", text=COST.question)
    assert "Thank you for telling us" in page.press("Helpful")
    assert COST.original.answer not in ada.get("/try?app=telegram")
    assert COST.original.answer not in page.follow("New phone")
    assert answering.rows("votes") == []


def test_another_faq_shows_nothing_of_the_starter(answering, ada):
    pages = ("", "/try", "/faq", "/faq/entry", "/faq/files", "/faq/lexicon", "/faq/texts", "/audit")
    for path in pages:
        shown = ada.get(path).text.lower()
        assert "hiv" not in shown and "starter" not in shown, path
