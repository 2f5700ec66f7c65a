"""The labels that writers put before questions and answers: "Q1.", "A:", "Response:"."""

import re

NUMBER = r"\d{1,3}(?:\.\d{1,2})*"
QUESTION_LABEL = re.compile(
    r"(?i)(?:q|qn|question|query|pergunta|pregunta|swali|potso|umbuzo)"
    rf" ?(?:(?:{NUMBER})? ?[:.)|]|{NUMBER}(?= |$)| [-–—](?= ))[\s|–—-]*"
)
_ANSWER = "ans|answer|response|réponse|resposta|respuesta|jibu|karabo|impendulo"
ANSWER_LABEL = re.compile(
    rf"(?i:(?:a|r|{_ANSWER}) ?(?:{NUMBER})? ?:|(?:{_ANSWER}) ?\d{{0,3}}(?:[.)]| [-–—|]|$|(?=\n)))"
    r"[\s|]*"
)
_SHORT_ANSWER_LABEL = re.compile(rf"[AR](?:{NUMBER})?(?:[.)]| [-–—|])(?:\s+|$)|Reply:\s*")


def without_label(question: str) -> str:
    question = re.sub(rf"^{NUMBER}[.)]\s+", "", question)
    return question[label.end() :] if (label := QUESTION_LABEL.match(question)) else question


def answer_label(answer: str, question: str) -> str:
    """Lists have "A." too, so that is a label only after "Q." and with no "B." below it."""
    label = ANSWER_LABEL.match(answer)
    if not label and QUESTION_LABEL.match(question) and not re.search(r"\nB[.)] ", answer):
        label = _SHORT_ANSWER_LABEL.match(answer)
    return label[0] if label else ""
