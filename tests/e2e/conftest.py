from contextlib import ExitStack
from itertools import count

import pytest

from tests.fakes.africastalking import FakeAfricasTalking
from tests.fakes.telegram import FakeTelegram
from tests.fakes.twilio import FakeTwilio
from tests.fakes.webhook import FakeWebhook
from tests.servers import BOTSA, Botsa


@pytest.fixture
def serve(tmp_path, index):
    """Starts a new installation's server, which is killed when the test ends."""
    numbers = count()

    def start(settings, workers=1, faq=None, program=BOTSA):
        botsa = Botsa(tmp_path / str(next(numbers)), settings, workers=workers, index=index)
        botsa.program = program
        if faq:
            (botsa.folder / "faq.csv").write_text(faq)
            botsa.run("faq", "import", "faq.csv", "--replace")
        return stack.enter_context(botsa)

    with ExitStack() as stack:
        yield start


@pytest.fixture
def fake_twilio():
    with FakeTwilio() as fake:
        yield fake


@pytest.fixture
def fake_telegram():
    with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def fake_africastalking():
    with FakeAfricasTalking() as fake:
        yield fake


@pytest.fixture
def fake_webhook():
    with FakeWebhook() as fake:
        yield fake
