"""One helpline in three languages, on SMS and Telegram."""

from itertools import count

from core.starter import starter_entries
from tests.console_client import PASSWORD, ConsoleClient
from tests.fakes import telegram, twilio
from tests.programs import wait_until

# A question about PEP, an emergency, and a word of its safety text.
SENDERS = {
    "en": ("what does pep mean", "I have decided to end my life", "life"),
    "sw": ("dawa ya pep ni nini", "nimeamua kujiua leo usiku", "maisha"),
    "tn": ("molemo wa pep ke eng", "ke batla go ipolaya gompieno", "botshelo"),
}


def test_an_answer_an_emergency_and_a_hand_over_in_each(serve, fake_twilio, fake_telegram):
    settings = {
        "BOTSA_LANGUAGES": "en,sw,tn",
        "BOTSA_STAFFED": "true",
        "TELEGRAM_WEBHOOK_SECRET": telegram.WEBHOOK_SECRET,
    }
    botsa, numbers = serve(fake_twilio.settings | fake_telegram.settings | settings), count(1)
    botsa.run("operators", "add", "ada", "--role", "admin", input=f"{PASSWORD}\n{PASSWORD}\n")
    ada = ConsoleClient(botsa.url)
    ada.sign_in("ada")
    [pep] = [entry for entry in starter_entries(*SENDERS) if entry.id == "hiv-what-is-pep"]

    def sms(words, number):
        reply = twilio.twiml(twilio.text(botsa.url, words, number).post(botsa.url).body)
        return reply.text if reply else ""

    def chat(words, number):
        seen = len(fake_telegram.sent_to(number))
        telegram.webhook(telegram.text(words, chat=number)).post(botsa.url)
        if botsa.events("turn")[-1]["decision"] == "counsellor":
            return ""
        return wait_until(lambda: fake_telegram.sent_to(number)[seen:])[0].text

    for language, (question, emergency, safety_word) in SENDERS.items():
        phones = [
            (sms, fake_twilio, f"+2677100000{next(numbers)}"),
            (chat, fake_telegram, next(numbers)),
        ]
        for text, fake, number in phones:
            assert pep.sent(language)[1].answer[:60] in text(question, number)
            assert safety_word in text(emergency, number).lower()
            others = [code for code in SENDERS if code != language]
            assert all(emergency not in ada.get(f"/inbox?language={code}") for code in others)
            page = ada.get(f"/inbox?language={language}").press("Take")
            page.press("Send", text="A counsellor writes.")
            wait_until(
                lambda f=fake, n=number: f.sent_to(n)[-1:] and "writes" in f.sent_to(n)[-1].text
            )
            assert text("ok", number) == ""
            assert "Nobody is waiting" in ada.get(page.path).press("Answered")
    logged = [turn["language"] for turn in botsa.turns()]
    assert logged == [language for language in SENDERS for _ in range(6)]
