import pytest

from core.text.tokens import parse
from core.urgent import Rulebook, UrgentDetector
from tests.content import rulebook


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("urgent")


@pytest.fixture(scope="module", params=["encoder", "no encoder"])
def opened(request, folder):
    """Makes a function from a text to its assessment, given a rulebook or its document."""
    encoder = request.getfixturevalue("encoder") if request.param == "encoder" else None

    def open_with(categories=""):
        book = categories if isinstance(categories, Rulebook) else rulebook(categories)
        detector = UrgentDetector(book, folder, encoder)
        assert detector.fault is None
        return lambda text, language="en": detector.assess(parse(text), language)

    return open_with


@pytest.fixture(scope="module")
def assess(opened):
    return opened()
