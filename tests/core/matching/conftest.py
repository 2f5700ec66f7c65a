import pytest

from core.engine import Engine
from core.knowledge import Knowledge
from core.starter import starter_entries, word_lists
from tests.content import entry

LIBRARY = (
    entry("hours", "When is the library open?", "We open from 9 to 5, Monday to Saturday."),
    entry(
        "card",
        "How do I get a library card?",
        "Bring proof of your address to the desk to become a member.",
        ("How can I join the library?",),
    ),
    entry("renew", "How do I renew a book?", "Phone us or use the website to extend your loan."),
    entry("fines", "What is the fine for a late book?", "An overdue book costs 2 pula a day."),
    entry("print", "Can I print documents?", "The printer is upstairs, at 1 pula a page."),
    entry("food", "What may I bring into the library?", "Bags, laptops and water are welcome."),
    entry("no-food", "What may I not bring into the library?", "Leave food and pets outside."),
    entry("children", "Is there a story hour for children?", "Stories are read on Saturdays."),
)


@pytest.fixture(scope="session")
def library():
    return Knowledge(LIBRARY)


@pytest.fixture(scope="session")
def opened(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("engines")

    def open_engine(knowledge, **options):
        return Engine.open(knowledge, **{"cache_dir": folder, "encoder": encoder} | options)

    return open_engine


@pytest.fixture(scope="session")
def starter(index, encoder):
    entries = starter_entries()
    knowledge = Knowledge(entries, word_lists(entries))
    return Engine.open(knowledge, cache_dir=index, encoder=encoder)
