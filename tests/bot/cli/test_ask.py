import json
import subprocess

import pytest

from tests.bot.console.clinic import DOUBTFUL
from tests.servers import Botsa

FAQ = """question,answer
When is the library open?,From nine to five.
How do I renew a book?,Phone us.
How can I renew my book?,Use the website.
Can I print documents?,Upstairs.
"""


@pytest.fixture
def botsa(tmp_path, index):
    (tmp_path / "faq.csv").write_text(FAQ)
    return Botsa(tmp_path, index=index)


def test_ask_is_readable_and_explains_itself(botsa):
    printed = botsa.run("ask", "--explain", "hw d u know sgns of aids").stdout
    assert printed.startswith(
        "Read as: how do you know signs of aids\nLanguage: en\nAnswer\n\nWhat are the signs"
    )
    assert "closeness to the whole entry" in printed
    assert not (botsa.data_dir / "botsa.db").exists()


@pytest.mark.parametrize("method", ["hybrid", "ihafr", "vsm"])
def test_ask_gives_one_result_for_each_line(botsa, method):
    lines = ["wen is de library opn", "", "a\u2028b\x0bc\rd", "i want to kill myself"]
    arguments = ("ask", "--faq", "faq.csv", "--json", "--method", method)
    printed = botsa.run(*arguments, input="\n".join(lines) + "\n").stdout
    results = [json.loads(line) for line in printed.splitlines()]
    assert [result["text"] for result in results] == lines
    assert [result["decision"] for result in results] == ["answer", "none", "none", "urgent"]
    assert results[0]["matches"][0]["answer"] == "From nine to five."
    assert {len(result["matches"]) for result in results} == {4}


def test_ask_tells_a_menus_size_and_a_possible_emergency(botsa, tmp_path):
    (tmp_path / "faq.csv").write_text(
        "question,answer,alternates\n"
        "When is the library open?,From nine to five.,\n"
        "How do I renew a book?,Phone us.,What does it cost?\n"
        "Can I print documents?,Upstairs.,What does it cost?\n"
    )
    lines = ["what does it cost", "when is the library open", "i want to kill myself", *DOUBTFUL]
    printed = botsa.run("ask", "--faq", "faq.csv", "--json", input="\n".join(lines)).stdout
    results = [json.loads(line) for line in printed.splitlines()]
    assert [result["menu_size"] for result in results[:3]] == [2, 0, 0]
    assert [result["possibly_urgent"] for result in results[:3]] == [[], [], []]
    assert ([], ["medical"]) in [(one["urgent"], one["possibly_urgent"]) for one in results[3:]]
    assert "a menu of the first 2\n" in botsa.run("ask", "--faq", "faq.csv", lines[0]).stdout


def test_ask_names_the_language_and_shows_the_translation(botsa, tmp_path):
    (tmp_path / "two.csv").write_text(
        "id,question,answer,language\n"
        "hours,When is the library open?,From nine to five.,en\n"
        "hours,Maktaba inafunguliwa lini?,Kuanzia asubuhi hadi jioni.,sw\n"
    )
    lines = "maktaba inafunguliwa lini\nje voudrais emprunter un livre\n"
    printed = botsa.run("ask", "--faq", "two.csv", "--json", input=lines).stdout
    swahili, french = map(json.loads, printed.splitlines())
    assert (swahili["language"], swahili["decision"]) == ("sw", "answer")
    assert swahili["matches"][0]["answer"] == "Kuanzia asubuhi hadi jioni."
    assert (french["language"], french["decision"]) == ("fr", "none")


def test_ask_answers_a_line_before_the_next_is_sent(botsa):
    with botsa.spawn("ask", "--json", stdin=subprocess.PIPE) as process:
        print("wats prep", file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["matches"][0]["id"] == "hiv-what-is-prep"


def test_a_missing_encoder_names_both_ways_out_and_one_of_them_works(botsa):
    botsa.settings["BOTSA_ENCODER_DIR"] = str(botsa.folder)
    refusal = botsa.run("ask", "--faq", "faq.csv", "hi", check=False).stderr
    assert "BOTSA_ENCODER_DIR" in refusal
    assert "BOTSA_ENCODER=off" in refusal
    botsa.settings["BOTSA_ENCODER"] = "off"
    assert "Upstairs." in botsa.run("ask", "--faq", "faq.csv", "cn i prnt documents").stdout


def test_duplicates_are_found_and_scored(botsa):
    found = botsa.run("duplicates", "find", "--faq", "faq.csv").stdout.splitlines()
    assert [" renew " in line for line in found] == [True, True]

    things = ["cup", "pen", "hat", "map", "key", "bag"]
    rows = [
        f"lost my {thing};my {thing} is lost;YES\nlost my {thing};fresh bread;no"
        for thing in things
    ]
    (botsa.folder / "train.csv").write_text("\n".join(["First;Second;Duplicate", *rows]))
    (botsa.folder / "pairs.csv").write_text(
        "first,second\nlost my box,fresh bread\nlost my box,my box is lost"
    )
    for method in ("hybrid", "paper"):
        scored = botsa.run(
            "duplicates", "score", "--train", "train.csv", "--method", method, "pairs.csv"
        )
        assert [float(line) > 0.5 for line in scored.stdout.splitlines()] == [False, True]
