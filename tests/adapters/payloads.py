"""What providers post, and what each request must become: an event, None, or a refusal's status.

An id of ANY is the adapter's to choose.
"""

import hmac
import json
from base64 import b64encode
from dataclasses import replace
from unittest.mock import ANY
from urllib.parse import parse_qsl

from adapters.message import Address, DeliveryReport, Message
from tests.adapters.channels import CHANNELS, PUBLIC, WORDS
from tests.fakes import africastalking, kannel, telegram, twilio
from tests.fakes.inbound import PHONE, Inbound

NOON = 1_798_804_800  # 2027-01-01 12:00 UTC
NUMBER = "%2B26771234567"
TEXT = "my+private+question"


def signed(body, path="/webhooks/twilio", origin=PUBLIC, token=twilio.AUTH_TOKEN):
    """By Twilio's published formula, so that the library is not checked against itself."""
    fields = sorted(set(parse_qsl(body, keep_blank_values=True)))
    covered = origin + path + "".join(name + value for name, value in fields)
    signature = b64encode(hmac.digest(token.encode(), covered.encode(), "sha1")).decode()
    return Inbound(path, {"X-Twilio-Signature": signature}, body.encode())


def update(content, secret=telegram.WEBHOOK_SECRET):
    body = f'{{"update_id": 7, {content}}}'.encode()
    return Inbound("/webhooks/telegram", {"X-Telegram-Bot-Api-Secret-Token": secret}, body)


def private(content, kind="message"):
    return update(f'"{kind}": {{"chat": {{"id": {telegram.CHAT}, "type": "private"}}, {content}}}')


def group(content):
    return update(f'"message": {{"chat": {{"id": -100, "type": "supergroup"}}, {content}}}')


def member(status, kind="private"):
    chat = f'"chat": {{"id": {telegram.CHAT}, "type": "{kind}"}}'
    return update(f'"my_chat_member": {{{chat}, "new_chat_member": {{"status": "{status}"}}}}')


def smsbox(body, path=f"{kannel.SECRET}?id=k1", **changes):
    headers = {"From": PHONE, "To": "16655", "SMSC": "carrier", "Coding": "0"} | changes
    named = {f"X-Kannel-{name}": value for name, value in headers.items() if value}
    return Inbound(f"/webhooks/kannel/{path}", named, body)


def dlr(status, secret=kannel.SECRET):
    return Inbound(f"/webhooks/kannel/{secret}/report/ref?status={status}", {}, b"", "GET")


def callback(body, secret=africastalking.SECRET):
    return Inbound(f"/webhooks/africastalking/{secret}", {}, body.encode())


def screen(body, secret=africastalking.SECRET):
    return Inbound(f"/webhooks/ussd/{secret}", {}, body.encode())


def _expected(name, id, **usual):
    return lambda text="", kind="text", **more: Message(
        **{"id": id, "address": CHANNELS[name].address, "text": text, "kind": kind} | usual | more
    )


tw = _expected("twilio", "SM1")
tg, ka = _expected("telegram", "7"), _expected("kannel", "k1")
at, us = _expected("africastalking", "a1"), _expected("ussd", ANY)

SMS = f"MessageSid=SM1&From={NUMBER}&To=%2B15555550100&SmsStatus=received"
TO_SHORT_CODE = f"MessageSid=SM1&From={NUMBER}&To=21512&Body=stop"
WHATSAPP = f"MessageSid=SM1&From=whatsapp%3A{NUMBER}&To=whatsapp%3A%2B15555550100"
ON_WHATSAPP = {
    "address": Address("twilio", "whatsapp", PHONE, {"to": "whatsapp:+15555550100"}),
}
CONFIRMED = {"kind": "stop", "silent": True, "provider_confirms_stop": True}
USER_ID = "BW.13491208655302741918"
STATUS, REF = f"MessageSid=SM2&To={NUMBER}&MessageStatus=", "/webhooks/twilio/status/ref"
RICH = {"blocks": [
    {"type": "heading", "size": 1, "text": "Help"},
    {"type": "paragraph", "text": ["I was ", {"type": "bold", "text": ["h", "ur"]}, "t ", {
        "type": "url", "url": "https://example.org", "text": "here"}]},
    {"type": "list", "items": [{"label": "1.", "blocks": [{"type": "paragraph", "text": "one"}]}]},
    {"type": "table", "cells": [[{"align": "left", "text": "two"}, {"text": "three"}]]},
    {"type": "photo", "photo": [{"file_id": "x"}], "caption": {"text": "four", "credit": "five"}},
    {"type": "details", "summary": "six", "blocks": [{"type": "invented_later", "text": "seven"}]},
]}  # fmt: skip
RICH_WORDS = "Help\nI was hurt here\none\ntwo\nthree\nfour\nfive\nsix\nseven"
INVITE = tg(kind="group", address=Address("telegram", "telegram", "-100"))
PRESS = f'"id": "p1", "data": "entry:a:b", "from": {{"id": {telegram.CHAT}}}'
MO, AT_REPORT = f"id=a1&from={NUMBER}&to=21512", f"id=X1&phoneNumber={NUMBER}&status="
DIAL = f"sessionId=ATUid_1&serviceCode=%2A384%23&phoneNumber={NUMBER}"

# fmt: off
PAYLOADS = {"twilio": {
    "text": (signed(f"{SMS}&Body={TEXT}"), tw(WORDS)),
    "Unicode": (signed(f"{SMS}&Body=%D0%92%D0%98%D0%A7+%F0%9F%98%9F"), tw("ВИЧ 😟")),
    "blank and repeated fields": (signed(f"{SMS}&Body=+hi+&FromCity=&New=b&New=a"), tw(" hi ")),
    "control characters": (signed(f"{SMS}&Body=a%00b%0Cc"), tw("a b\nc")),
    "empty": (signed(f"{SMS}&Body="), tw()),
    "photo": (signed(f"{SMS}&Body=&NumMedia=1"), tw(kind="unreadable")),
    "photo with words": (signed(f"{SMS}&Body=rash&NumMedia=1"), tw("rash")),
    "signed with the port": (signed(SMS, origin=f"{PUBLIC}:443"), tw()),
    "escapes in the query": (signed(SMS, "/webhooks/twilio?a=%2F%3A"), tw()),
    "WhatsApp": (signed(f"{WHATSAPP}&Body=hi"), tw("hi", **ON_WHATSAPP)),
    "WhatsApp button": (signed(f"{WHATSAPP}&ButtonText=More"), tw("More", **ON_WHATSAPP)),
    "WhatsApp place": (signed(f"{WHATSAPP}&Latitude=1"), tw(kind="unreadable", **ON_WHATSAPP)),
    "opt-out": (signed(f"{SMS}&Body=emisa&OptOutType=STOP"), tw("emisa", **CONFIRMED)),
    "Twilio's own stop word": (signed(f"{SMS}&Body=+Cancel+"), tw(" Cancel ", **CONFIRMED)),
    "a stop word that Twilio ignores": (signed(f"{SMS}&Body=opt+out"), tw("opt out")),
    "stop among other words": (signed(f"{SMS}&Body=stop+please"), tw("stop please")),
    "CANCEL on WhatsApp": (signed(f"{WHATSAPP}&Body=cancel"), tw("cancel", **ON_WHATSAPP)),
    "START, answered": (signed(f"{SMS}&Body=Start"), tw("Start", "start", silent=True)),
    "YES": (signed(f"{SMS}&Body=yes"), tw("yes", provider_confirms_start=True)),
    "WhatsApp number and user id": (
        signed(f"{WHATSAPP}&Body=hi&ExternalUserId=whatsapp%3A{USER_ID}"),
        tw("hi", other_id=USER_ID, **ON_WHATSAPP)),
    "WhatsApp user id alone": (
        signed(f"MessageSid=SM1&From=whatsapp%3A{USER_ID}&ExternalUserId={USER_ID}"),
        tw(address=Address("twilio", "whatsapp", USER_ID))),
    "from a name": (signed("MessageSid=SM1&From=MyNet&Body=stop"), tw(
        "stop", address=Address("twilio", "sms", "MyNet"), **CONFIRMED | {"kind": "notice"})),
    "opt-in": (signed(f"{SMS}&Body=yes&OptOutType=START"), tw("yes", "start", silent=True)),
    "HELP, answered": (signed(f"{SMS}&Body=help&OptOutType=HELP"), tw("help", silent=True)),
    "STOP to a bare short code": (signed(TO_SHORT_CODE), tw(
        "stop", address=Address("twilio", "sms", PHONE, {"to": "21512"}))),
    "STOP to a Messaging Service": (signed(f"{TO_SHORT_CODE}&MessagingServiceSid=MG1"), tw(
        "stop", address=Address("twilio", "sms", PHONE, {"to": "21512", "service": "MG1"}),
        **CONFIRMED)),
    "sent": (signed(f"{STATUS}sent", REF), DeliveryReport("sent", "ref", "SM2")),
    "delivered": (signed(f"{STATUS}delivered", REF), DeliveryReport("delivered", "ref", "SM2")),
    "read": (signed(f"{STATUS}read", REF), DeliveryReport("delivered", "ref", "SM2")),
    "undelivered": (
        signed(f"{STATUS}undelivered&ErrorCode=30003", REF),
        DeliveryReport("failed", "ref", "SM2", "30003")),
    "failed, opted out": (
        signed(f"{STATUS}failed&ErrorCode=21610", REF),
        DeliveryReport("failed", "ref", "SM2", "21610", opted_out=True)),
    "report to the main address": (signed(f"{STATUS}sent"), DeliveryReport("sent", "", "SM2")),
    "interim state": (signed(f"{STATUS}queued", REF), None),
    "no signature": (replace(signed(SMS), headers={}), 403),
    "signature not ASCII": (replace(signed(SMS), headers={"X-Twilio-Signature": "é" * 28}), 403),
    "another token": (signed(f"{SMS}&Body={TEXT}", token="other"), 403),
    "signed for the inner address": (signed(SMS, origin="http://127.0.0.1:8080"), 403),
    "changed body": (replace(signed(f"{SMS}&Body=a"), body=f"{SMS}&Body=b".encode()), 403),
    "report moved to another reply": (replace(signed(f"{STATUS}sent", REF), path=REF + "2"), 403),
    "no id": (signed(f"From={NUMBER}&Body={TEXT}"), 400),
    "no sender": (signed(f"MessageSid=SM1&Body={TEXT}"), 400),
    "only a prefix": (signed("MessageSid=SM1&From=whatsapp%3A"), 400),
    "endless sender": (signed(f"MessageSid=SM1&From={NUMBER * 20}"), 400),
    "endless fields": (signed(SMS + "&a=1" * 200), 400),
    "GET": (replace(signed(SMS), method="GET"), 405),
}, "telegram": {
    "text": (private(f'"text": "{WORDS}", "date": {NOON}'), tg(WORDS, sent_at=NOON)),
    "Unicode": (private(r'"text": "\u0412 \ud83d\ude1f"'), tg("В 😟")),
    "half an emoji and NUL": (private(r'"text": "a\ud83d\u0000b"'), tg("a b")),
    "/start": (private('"text": "/start"'), tg(kind="start")),
    "/start from a link": (private('"text": "/start poster7"'), tg(kind="start")),
    "/start with a question": (private('"text": "/start what is pep"'), tg("what is pep")),
    "/help": (private('"text": "/HELP@helplinebot"'), tg("help")),
    "command with words": (private('"text": "/help I was hurt"'), tg("help I was hurt")),
    "sticker": (private('"sticker": {}'), tg(kind="unreadable")),
    "photo": (private('"photo": [{}]'), tg(kind="unreadable")),
    "photo with words": (private('"photo": [{}], "caption": "rash"'), tg("rash")),
    "photo of an album": (
        private('"photo": [{}], "media_group_id": "42"'), tg(kind="unreadable", album="42")),
    "rich message": (private(f'"rich_message": {json.dumps(RICH)}'), tg(RICH_WORDS)),
    "rich message without words": (
        private('"rich_message": {"blocks": [{"type": "divider"}]}'), tg(kind="unreadable")),
    "deep rich message": (
        private('"rich_message": ' + '{"text": ' * 500 + '"deep"' + "}" * 500), tg("deep")),
    "checklist": (
        private('"checklist": {"title": "Ask", "tasks": [{"id": 1, "text": "about PEP"}]}'),
        tg("Ask\nabout PEP")),
    "content of an unknown kind": (private('"invented_later": {}'), tg(kind="unreadable")),
    "service message": (private('"pinned_message": {}'), None),
    "from a bot": (private('"text": "hi", "from": {"is_bot": true}'), None),
    "edit": (private('"text": "hi"', "edited_message"), None),
    "unknown update": (update('"invented_later": [1]'), None),
    "message of another shape": (update('"message": {"chat": 1, "text": []}'), None),
    "button": (update(f'"callback_query": {{{PRESS}}}'), tg("entry:a:b", "button", receipt="p1")),
    "button in a group": (
        update(f'"callback_query": {{{PRESS}, "message": {{"chat": {{"type": "group"}}}}}}'), None),
    "group command": (group(f'"text": "/ask@HelplineBot {WORDS}"'), None),  # the name is unknown
    "group bare command": (group(f'"text": "/ask {WORDS}"'), INVITE),
    "group reply to the bot": (
        group(f'"text": "{WORDS}", "reply_to_message": {{"from": {{"id": 7000000001}}}}'), INVITE),
    "group talk": (group(f'"text": "{WORDS}"'), None),
    "blocked": (member("kicked"), tg(kind="stop", silent=True)),
    "unblocked": (member("member"), tg(kind="start", silent=True)),
    "removed from a group": (member("kicked", "group"), None),
    "no secret": (replace(private(f'"text": "{WORDS}"'), headers={}), 403),
    "wrong secret": (update('"message": {}', secret=telegram.WEBHOOK_SECRET + "é"), 403),
    "not JSON": (update(WORDS), 400),
    "empty": (replace(update(""), body=b""), 400),
    "not an update": (replace(update(""), body=b"[7]"), 400),
    "endless nesting": (update('"message": ' + "[" * 100_000), 400),
    "GET": (replace(private('"text": "hi"'), method="GET"), 405),
}, "kannel": {
    "text": (smsbox(WORDS.encode(), f"{kannel.SECRET}?id=k1&time={NOON}"), ka(WORDS, sent_at=NOON)),
    "GSM letters": (smsbox(b"caf\xc3\xa9 \xe2\x82\xac"), ka("café €")),
    "Unicode": (smsbox(b"\x04\x12\x00 \xd8\x3d\xde\x1f", Coding="2"), ka("В 😟")),
    "half a character": (smsbox(b"\x04\x12\x00", Coding="2"), ka("В\ufffd")),
    "no coding": (smsbox(b"hi", Coding=""), ka("hi")),
    "empty": (smsbox(b""), ka()),
    "binary": (smsbox(b"\x01\x06", Coding="1"), ka(kind="unreadable")),
    "delivered": (dlr(1), DeliveryReport("delivered", "ref")),
    "not delivered": (dlr(2), DeliveryReport("failed", "ref", error="dlr_2")),
    "expired": (dlr(34), DeliveryReport("failed", "ref", error="dlr_34")),
    "interim state": (dlr(4), None),
    "state that is no number": (dlr("x"), None),
    "from a short code": (smsbox(b"Low balance", From="1234"), ka(
        "Low balance", "notice", address=replace(CHANNELS["kannel"].address, sender="1234"))),
    "accepted": (dlr(8), DeliveryReport("sent", "ref")),
    "refused by the carrier": (dlr(16), DeliveryReport("failed", "ref", error="dlr_16")),
    "report without a state": (dlr(""), 400),
    "report with a wrong secret": (dlr(1, "wrong"), 403),
    "no secret": (smsbox(WORDS.encode(), "?id=k1"), 403),
    "part of the secret": (smsbox(b"hi", f"{kannel.SECRET[:-1]}?id=k1"), 403),
    "no id": (smsbox(WORDS.encode(), kannel.SECRET), 400),
    "no sender": (smsbox(WORDS.encode(), From=""), 400),
    "unknown coding": (smsbox(b"hi", Coding="9"), 400),
    "GET": (replace(smsbox(b""), method="GET"), 405),
}, "africastalking": {
    "text": (callback(f"{MO}&text={TEXT}&date=2027-01-01T12:00:00Z"), at(WORDS, sent_at=NOON)),
    "date without a zone": (callback(f"{MO}&date=2027-01-01+12:00:00"), at(sent_at=NOON)),
    "odd date": (callback(f"{MO}&text=hi&date=soon&linkId=L1"), at("hi")),
    "Unicode": (callback(f"{MO}&text=%D0%92+%F0%9F%98%9F"), at("В 😟")),
    "opt-out": (callback(f"senderId=21512&phoneNumber={NUMBER}"), at(
        kind="stop", silent=True, id=ANY, address=Address("africastalking", "sms", PHONE))),
    "from a name": (callback("id=a1&from=MyNet&to=21512&text=Offer"), at("Offer", "notice",
        address=replace(CHANNELS["africastalking"].address, sender="MyNet"))),
    "subscription": (callback(f"updateType=addition&phoneNumber={NUMBER}"), None),
    "buffered": (callback(f"{AT_REPORT}Buffered"), DeliveryReport("sent", "", "X1")),
    "delivered": (callback(f"{AT_REPORT}Success"), DeliveryReport("delivered", "", "X1")),
    "expired": (callback(f"{AT_REPORT}Expired"), DeliveryReport("failed", "", "X1", "Expired")),
    "failed, opted out": (
        callback(f"{AT_REPORT}Rejected&failureReason=UserInBlackList"),
        DeliveryReport("failed", "", "X1", "UserInBlackList", opted_out=True)),
    "reason that quotes the number": (
        callback(f"{AT_REPORT}Failed&failureReason=No+{NUMBER}"),
        DeliveryReport("failed", "", "X1")),
    "unknown state": (callback(f"{AT_REPORT}Pondering"), None),
    "no secret": (callback(f"{MO}&text={TEXT}", ""), 403),
    "wrong secret": (callback(MO, africastalking.SECRET + "x"), 403),
    "no id": (callback(f"from={NUMBER}&text={TEXT}"), 400),
    "empty": (callback(""), 400),
    "GET": (replace(callback(MO), method="GET"), 405),
}, "ussd": {
    "dialled": (screen(f"{DIAL}&text="), us(kind="start")),
    "text": (screen(f"{DIAL}&text=1%2A{TEXT}"), us(f"1*{WORDS}")),
    "session ended": (screen(f"{DIAL}&status=Success&input=1"), None),
    "no secret": (screen(f"{DIAL}&text={TEXT}", ""), 403),
    "no session": (screen(f"phoneNumber={NUMBER}&text={TEXT}"), 400),
    "no sender": (screen("sessionId=ATUid_1&text="), 400),
    "GET": (replace(screen(DIAL), method="GET"), 405),
}}
# fmt: on
