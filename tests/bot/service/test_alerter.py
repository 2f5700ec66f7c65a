"""Alerts on their way to each kind of target."""

import asyncio
import time
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from bot.service.alerts import Alerter
from bot.service.channels import configured_adapters
from bot.service.problems import alert_on, current_problems
from bot.settings import Settings
from bot.store.alerts import Alert, raise_alert, target_failures
from tests.fakes import africastalking, kannel, twilio
from tests.fakes.server import Fault
from tests.fakes.telegram import FakeTelegram
from tests.fakes.webhook import FakeWebhook

GROUP, ON_CALL = "-42", ("+26775550001", "+26775550002")


@pytest.fixture
async def team(new_line, monkeypatch):
    """A line with a Telegram group, a webhook and two on-call phones."""
    line = new_line()
    async with AsyncExitStack() as stack:
        fakes = chat, hook, sms = FakeTelegram(), FakeWebhook(), twilio.FakeTwilio()
        for fake in map(stack.enter_context, fakes):
            for name, value in fake.settings.items():
                monkeypatch.setenv(name, value)
        phones = {"alert_sms_to": ", ".join(ON_CALL), "alert_sms_from": twilio.NUMBER}
        settings = Settings(alert_telegram_chat=GROUP, **phones)
        adapters = configured_adapters(settings)
        for adapter in adapters.values():
            await adapter.open()
            stack.push_async_callback(adapter.close)
        alerter = Alerter(settings, line.database, line.crypto, adapters)

        async def deliver():
            alerter.queue_due()
            return await asyncio.gather(*map(alerter.deliver, alerter.targets))

        def problems():
            return current_problems(settings, line.database, line.crypto, [], time.time())

        yield SimpleNamespace(
            line=line, chat=chat, hook=hook, sms=sms, deliver=deliver, problems=problems
        )


async def test_every_target_gets_an_emergency_once(team):
    team.line.phone().text("abuse quokka")
    await team.deliver()
    await team.deliver()
    sent = team.chat.sent + team.hook.sent + team.sms.sent
    assert sorted(one.to for one in sent) == sorted([GROUP, "webhook", *ON_CALL])
    assert {one.text for one in sent} == {"Botsa: Urgent messages waiting for a counsellor: 1."}
    assert team.sms.sent[0].fields["From"] == twilio.NUMBER


async def test_alerts_follow_a_group_that_becomes_a_supergroup(team):
    team.chat.migrated[GROUP] = "-10042"
    team.line.phone().text("abuse")
    await team.deliver()
    assert [one.to for one in team.chat.sent] == ["-10042"]
    assert team.problems() == []


async def test_a_failing_target_is_shown_and_gets_its_alert_later(team, wait):
    team.hook.fault_for = lambda _: Fault.REJECT
    team.line.phone().text("abuse")
    first, second = [(await team.deliver())[1] for _ in range(2)]
    assert second == 2 * first
    wait(2)
    [problem] = team.problems()
    assert "the webhook (http_404)" in problem.text
    alert_on(team.line.database, [problem], time.time())
    await team.deliver()
    assert "not reaching the webhook" in team.chat.sent[-1].text

    team.hook.fault_for = lambda _: None
    await team.deliver()
    assert len(team.hook.of_kind("urgent")) == 1
    assert team.problems() == []


async def test_an_alert_that_is_refused_holds_up_no_other(team):
    team.hook.fault_for = lambda one: Fault.REJECT if one.fields["kind"] == "loop" else None
    for at, kind in enumerate(["loop", "cap"]):
        raise_alert(team.line.database, Alert(kind), "today", time.time() + at)
    await team.deliver()
    assert [one.fields["kind"] for one in team.hook.sent] == ["cap"]


async def test_the_webhook_goes_through_https_proxy(new_line, monkeypatch):
    asked = []

    async def proxy(reader, writer):
        asked.append(await reader.readline())
        writer.write(b"HTTP/1.1 403 Forbidden\r\n\r\n")
        writer.close()

    with FakeWebhook() as hook:
        async with await asyncio.start_server(proxy, "127.0.0.1", 0) as server:
            for name in ("no_proxy", "NO_PROXY", "https_proxy"):
                monkeypatch.delenv(name, raising=False)
            port = server.sockets[0].getsockname()[1]
            monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{port}")
            line = new_line()
            settings = Settings(alert_webhook_url=f"https://127.0.0.1:{hook.port}/hook/x")
            alerter = Alerter(settings, line.database, line.crypto, {})
            assert await alerter.send(alerter.targets[0], Alert("test")) == "unreachable"
    assert asked == [f"CONNECT 127.0.0.1:{hook.port} HTTP/1.1\r\n".encode()]


@pytest.fixture
async def by_sms(new_line, monkeypatch):
    """Makes a line whose one target is a phone, reached through that provider."""
    async with AsyncExitStack() as stack:

        async def make(fake):
            for name, value in stack.enter_context(fake).settings.items():
                monkeypatch.setenv(name, value)
            line, settings = new_line(), Settings(alert_sms_to=ON_CALL[0], alert_sms_from="16655")
            adapters = configured_adapters(settings)
            for adapter in adapters.values():
                await adapter.open()
                stack.push_async_callback(adapter.close)
            return line, Alerter(settings, line.database, line.crypto, adapters), adapters

        yield make


async def alert(alerter, phone):
    phone.text("abuse")
    alerter.queue_due()
    await alerter.deliver(alerter.targets[0])


async def test_an_alert_that_africas_talking_cannot_deliver_is_noticed_until_one_arrives(by_sms):
    line, alerter, adapters = await by_sms(fake := africastalking.FakeAfricasTalking())

    def report(sent_id, status):
        request = africastalking.report(sent_id, status).request()
        return alerter.take_report(adapters["africastalking"].receive(request))

    def errors():
        return [failure.error for failure in target_failures(line.database).values()]

    await alert(alerter, line.phone())
    assert not report("a reply's id", "Failed") and errors() == []
    assert report(fake.sent[0].id, "AbsentSubscriber")
    await alert(alerter, line.phone(sender="+26770000001"))
    assert (len(fake.sent), errors()) == (2, ["AbsentSubscriber"])
    report(fake.sent[1].id, "Success")
    assert errors() == []


async def test_kannel_is_asked_for_a_report_on_an_alert_with_no_public_address(by_sms):
    line, alerter, adapters = await by_sms(fake := kannel.FakeKannel())
    adapters["kannel"].receive(kannel.text("").request("http://10.0.0.5"))
    await alert(alerter, line.phone())
    callback = fake.sent[0].fields["X-Kannel-DLR-Url"]
    assert callback.startswith("http://10.0.0.5/webhooks/kannel/")
    alerter.take_report(adapters["kannel"].receive(kannel.report(callback, 2).request()))
    assert [failure.error for failure in target_failures(line.database).values()] == ["dlr_2"]
