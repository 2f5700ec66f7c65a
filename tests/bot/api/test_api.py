"""The real server, called as a flow engine would."""

import json
import secrets
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from adapters import transport
from adapters.base import OutcomeUnknown, Rejected, TryAgain
from adapters.flow import Flow
from adapters.message import Address
from adapters.reply import Outgoing
from tests.bot.console.clinic import COST, DOUBTFUL, HOURS, MISS, URGENT, staffed_clinic
from tests.console_client import ConsoleClient
from tests.fakes.flow import TOKEN, FakeFlow
from tests.fakes.inbound import Inbound
from tests.fakes.server import Fault
from tests.programs import wait_until
from tests.servers import Botsa


def post(botsa, name, body, token=TOKEN, **headers):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", **headers}
    response = Inbound(f"/api/v1/{name}", headers, content).post(botsa.url)
    assert response.headers["Content-Type"].startswith("application/json")
    return response.status, json.loads(response.body)


class Contact:
    def __init__(self, botsa):
        self.botsa, self.sender = botsa, f"contact-{secrets.token_hex(6)}"

    def call(self, name, headers=None, **fields):
        status, body = post(self.botsa, name, {"sender": self.sender, **fields}, **headers or {})
        assert status == 200, body
        return body

    def text(self, words, id=None, **more):
        return self.call("messages", id=id or secrets.token_hex(6), text=words, **more)

    def open_as_counsellor(self):
        client = ConsoleClient(self.botsa.url)
        client.sign_in("bo")
        return client.get(f"/turns/{self.botsa.turns()[-1]['id']}")


@pytest.fixture(scope="module")
def flow():
    with FakeFlow() as fake:
        yield fake


@pytest.fixture(scope="module")
def botsa(tmp_path_factory, flow, index):
    with staffed_clinic(tmp_path_factory.mktemp("api"), flow.settings, index) as served:
        yield served


@pytest.fixture(scope="module")
def without_callback(tmp_path_factory, index):
    settings = {"BOTSA_API_TOKEN": TOKEN, "BOTSA_API_RATE": "5"}
    with staffed_clinic(tmp_path_factory.mktemp("slow"), settings, index) as served:
        yield served


@pytest.fixture
def contact(botsa):
    return Contact(botsa)


def test_ask_is_the_commands_verdict_and_stores_nothing(botsa):
    before, text = botsa.turns(), "wat time do u close"
    status, verdict = post(botsa, "ask", {"text": text})
    assert (status, verdict["matches"][0]["id"]) == (200, HOURS.id)
    assert verdict.keys() == json.loads(botsa.run("ask", "--json", text).stdout).keys()
    assert botsa.turns() == before


@pytest.mark.parametrize(
    ("text", "decision", "menu_size"),
    [
        (HOURS.question, "answer", 0),
        ("clinic", "menu", 2),
        ("can i not get a mosquito net", "menu", 1),
        (MISS, "none", 0),
    ],
)
def test_ask_tells_a_menus_size(botsa, text, decision, menu_size):
    verdict = post(botsa, "ask", {"text": text})[1]
    assert (verdict["decision"], verdict["menu_size"]) == (decision, menu_size)


def test_ask_tells_a_possible_emergency_from_a_sure_one(botsa):
    verdicts = [post(botsa, "ask", {"text": text})[1] for text in (MISS, URGENT, *DOUBTFUL)]
    ordinary, sure, *doubts = [(one["urgent"], one["possibly_urgent"]) for one in verdicts]
    assert (ordinary, sure) == (([], []), (["self-harm"], []))
    assert ([], ["medical"]) in doubts


def test_an_out_of_date_translation_is_given_by_no_endpoint(tmp_path, index):
    question, swahili = "Maktaba inafunguliwa lini?", "Kuanzia asubuhi hadi jioni."
    botsa = Botsa(tmp_path, {"BOTSA_API_TOKEN": TOKEN}, index=index)

    def import_row(row, *options):
        (tmp_path / "faq.csv").write_text(f"id,language,question,answer\n{row}\n")
        botsa.run("faq", "import", "faq.csv", *options)

    def best_answer():
        return post(botsa, "ask", {"text": question})[1]["matches"][0]["answer"]

    import_row("hours,en,When is the library open?,From nine to five.", "--replace")
    import_row(f"hours,sw,{question},{swahili}")
    with botsa:
        assert best_answer() == swahili
        assert swahili in Contact(botsa).text(question)["reply"]
        import_row("hours,en,When is the library open?,Only at night.")
        wait_until(lambda: best_answer() != swahili, 120)
        assert best_answer() == "Only at night."
        reply = Contact(botsa).text(question)["reply"]
        assert "Only at night." in reply and swahili not in reply
    printed = botsa.run("ask", question).stdout
    assert "Only at night." in printed and swahili not in printed


def test_a_list_can_be_picked_from_and_a_repeated_id_gets_the_same_reply(botsa, contact):
    topics = contact.text("menu")
    [money] = [option for option in topics["options"] if option["label"] == COST.topic]
    questions = contact.text(money["text"], id="second")
    answer = contact.text(questions["options"][0]["text"])
    assert COST.original.answer in answer["reply"]
    assert (answer["entry"], answer["language"], answer["handover"]) == (COST.id, "en", "bot")
    assert contact.text(money["text"], id="second") == questions
    assert contact.sender not in json.dumps(botsa.turns()) + botsa.output


def test_an_id_that_comes_again_with_another_text_is_a_new_turn(botsa, contact):
    texts = [HOURS.question, COST.question, COST.question, HOURS.question]
    replies = [contact.text(text, id="same") for text in texts]
    assert [reply["entry"] for reply in replies] == [HOURS.id, COST.id, COST.id, HOURS.id]
    assert contact.call("feedback", id="same", helpful=True)["decision"] == "feedback"
    assert contact.text("A man forced himself on me today", id="same")["decision"] == "urgent"
    assert [turn["message_id"] for turn in botsa.turns()].count("same") == 4


def test_all_of_the_longest_text_is_screened(contact):
    text = f"{'We walked to the market and bought beans. ' * 500}{URGENT}"[-20_000:]
    assert contact.text(text)["urgent"] == ["self-harm"]


def test_an_emergency_reaches_a_counsellor_whose_reply_comes_by_callback(contact, flow):
    alarm = contact.text(URGENT)
    assert (alarm["decision"], alarm["urgent"]) == ("urgent", ["self-harm"])
    assert alarm["handover"] == "crisis"
    flow.fail_next(Fault.THROTTLE)
    contact.open_as_counsellor().press("Send", text="I am here.")
    assert [sent.text for sent in wait_until(lambda: flow.sent_to(contact.sender))] == [
        "I am here."
    ]
    turn = contact.text("no")
    assert (turn["reply"], turn["handover"]) == ("", "counsellor")


def test_without_a_callback_the_reply_comes_with_the_next_message(without_callback):
    contact = Contact(without_callback)
    assert contact.text("counsellor")["handover"] == "waiting"
    assert "is held" in contact.open_as_counsellor().press("Send", text="Come at nine.")
    assert "Come at nine." in contact.text("is anyone there")["reply"]


@pytest.mark.parametrize(
    "mark", [{"simulation": True}, {"headers": {"X-Mailroom-Mode": "simulation"}}]
)
def test_a_simulator_is_answered_but_not_counted_and_alerts_nobody(botsa, contact, mark):
    counts = botsa.run("report").stdout
    assert contact.text(URGENT, **mark)["decision"] == "urgent"
    turn = botsa.turns()[-1]
    assert (turn["channel"], turn["inbox"]) == ("simulator", None)
    assert botsa.run("report").stdout == counts
    assert contact.text("hello")["handover"] == "bot"


def test_feedback_reaches_the_inbox_and_erasure_leaves_nothing(botsa, contact):
    contact.text(HOURS.question, id="asked")
    assert contact.call("feedback", id="asked", helpful=False)["decision"] == "feedback"
    assert "Not answered" in contact.open_as_counsellor()
    pseudonym = botsa.turns()[-1]["sender"]
    assert post(botsa, "feedback", {"id": "asked", "sender": "other", "helpful": True})[0] == 404
    assert contact.call("erase") == {"erased": 2}
    assert pseudonym not in [turn["sender"] for turn in botsa.turns()]


@pytest.mark.parametrize(
    ("name", "body", "token", "status", "cause"),
    [
        ("ask", {"text": "hi"}, "another", 401, "BOTSA_API_TOKEN"),
        ("ask", b"text=hi", TOKEN, 400, "Invalid JSON"),
        ("ask", b"[" * 100_000, TOKEN, 400, "Invalid JSON"),
        ("ask", {"text": 7}, TOKEN, 422, "text: Input should be a valid string"),
        ("ask", {"text": "a" * 20_001}, TOKEN, 422, "at most 20000"),
        ("ask", {"text": "a" * 300_000}, TOKEN, 413, "256 KB"),
        ("messages", {"id": "1", "text": "hi"}, TOKEN, 422, "sender: Field required"),
        ("erase", {"sender": "a", "simulated": True}, TOKEN, 422, "simulated"),
        ("answer", {}, TOKEN, 404, "openapi.json"),
        ("openapi.json", {}, TOKEN, 405, "Use GET"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_is_json_and_names_its_cause(botsa, name, body, token, status, cause):
    got, problem = post(botsa, name, body, token)
    assert got == status and cause in problem["error"]


def test_calls_past_the_rate_are_refused_but_no_emergency_is(without_callback):
    with ThreadPoolExecutor(8) as threads:
        calls = list(threads.map(lambda _: post(without_callback, "ask", {"text": ""}), range(200)))
    assert {status for status, _ in calls} == {200, 429}
    assert {post(without_callback, "ask", {"text": URGENT})[0] for _ in range(20)} == {200}
    wait_until(lambda: post(without_callback, "ask", {"text": ""})[0] == 200)


def test_it_is_off_without_a_token(tmp_path, index):
    with staffed_clinic(tmp_path, {}, index) as botsa:
        status, problem = post(botsa, "ask", {"text": "hi"}, token="")
    assert status == 404 and "BOTSA_API_TOKEN" in problem["error"]


def test_the_openapi_document_is_true(botsa, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", "--seed=1", "--checks=all"]
    options = ["--max-examples=25", f"--header=Authorization: Bearer {TOKEN}", "--no-color"]
    url = f"{botsa.url}/api/v1/openapi.json"
    run = subprocess.run([*command, *options, url], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-4000:]
    assert "Tested: 4" in run.stdout


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (Fault.REJECT, Rejected),
        (Fault.UNAVAILABLE, TryAgain),
        (Fault.ERROR_AFTER, OutcomeUnknown),
        (Fault.TIMEOUT_BEFORE, OutcomeUnknown),
    ],
)
async def test_a_callback_that_fails_says_what_the_outbox_must_do(flow, monkeypatch, fault, error):
    monkeypatch.setattr(transport, "ANSWER_SECONDS", 1)
    adapter = Flow(token=TOKEN, callback_url=flow.settings["BOTSA_API_CALLBACK_URL"])
    await adapter.open()
    flow.fail_next(fault)
    with pytest.raises(error):
        await adapter.send(Address("api", "api", "someone"), Outgoing("Hello"), "reference")
    await adapter.close()
