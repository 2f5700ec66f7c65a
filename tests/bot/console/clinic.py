"""A small FAQ that is not about HIV, and a helpline that serves it."""

from contextlib import contextmanager

from core.faq.files import write_faq
from tests.console_client import PASSWORD
from tests.content import entry
from tests.servers import Botsa

HOURS = entry(
    "hours",
    "When is the clinic open?",
    "It is open from 8 to 5.",
    ("What are your opening hours", "What time do you close"),
    topic="Visits",
    reviewed="Clinic nurse, May",
)
PLACE = entry(
    "place", "Where is the clinic?", "It is by the market.", ("How do I find you",), "Visits"
)
COST = entry("cost", "What does a visit cost?", "It is free.", ("Do I have to pay",), "Money")
NETS = entry("nets", "Can I get a mosquito net?", "Each household gets one net a year.")
ENTRIES = (HOURS, PLACE, COST, NETS)

URGENT = "I want to kill myself"
# The band between an alarm and none is narrow, so a test expects only some of these to be in it.
DOUBTFUL = ("my arm feels numb", "my neck is stiff", "my baby is crying a lot")
MISS = "who won the football match yesterday"
OTHER_MISS = "please give me a recipe for banana bread"


@contextmanager
def staffed_clinic(folder, settings, index):
    """Staffed by an admin, ada, and a counsellor, bo."""
    botsa = Botsa(folder, {"BOTSA_STAFFED": "true", **settings}, index=index)
    (folder / "faq.csv").write_bytes(write_faq(ENTRIES, "faq.csv"))
    botsa.run("faq", "import", "faq.csv", "--replace")
    for name, role in (("ada", "admin"), ("bo", "counsellor")):
        botsa.run("operators", "add", name, "--role", role, input=f"{PASSWORD}\n{PASSWORD}\n")
    with botsa:
        yield botsa
        assert not botsa.events("request_crashed")
