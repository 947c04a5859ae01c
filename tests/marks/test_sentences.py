"""An answer in a sentence is the one class that it names, unless it denies it."""

import pandas as pd
import pytest

import assess_core as ac

NONE = "(no class)"
READINGS = {
    ("yes", "no"): {
        "Yes, because of the second line.": "yes",
        "The answer is **no**.": "no",
        "No, it is not mentioned.": "no",
        "I would say yes": "yes",
        "Yes, there is no doubt about it.": "yes",
        "It isn't stated, so no.": "no",
        "No it does not": "no",
        "No it is not": "no",
        "The answer is no according to the passage.": "no",
        "I would say no on balance": "no",
        "Answer: no\nReason: the second line says so": "no",
        "The text does not say otherwise\nYes": "yes",
        "It could be yes or no.": NONE,
        "Yes/no question": NONE,
        "Yes and no really": NONE,
        "Yes and no.": NONE,
        "The answer is not yes.": NONE,
        "There is no way to tell.": NONE,
        "I know nothing about yesterday.": NONE,
    },
    ("positive", "negative", "neutral"): {
        "The sentiment is positive.": "positive",
        "This review is clearly Negative, as the food was not good.": "negative",
        "I don't like the tone, but it is neutral overall.": "neutral",
        "More than anything it is neutral": "neutral",
        "Negative because it is not good": "negative",
        "The review is not positive.": NONE,
        "Anything but positive": NONE,
        "It is far from neutral.": NONE,
        "It is not, in my view, negative": NONE,
        "It is not so negative": NONE,
        "We can rule out neutral.": NONE,
        "Positive sentiment is definitely not present": NONE,
        "Neutral is unlikely": NONE,
        "It isn’t really negative": NONE,
        "I don't think that this is positive.": NONE,
        "A non-negative review": NONE,
        "Positive is wrong here.": NONE,
        "It is not positive but negative.": NONE,
        "Neither positive nor negative.": NONE,
        "Is it positive?": NONE,
        "I cannot say whether it is neutral.": NONE,
    },
    ("spam", "not spam"): {
        "This message is not spam.": "not spam",
        "This message is spam.": "spam",
        "It isn't spam.": NONE,
    },
    ("A", "B", "C", "D"): {
        "The answer is B.": "B",
        "A good choice would be (C).": "C",
        "I pick A because it fits.": "A",
        "A is correct.": "A",
        "A looks right to me": "A",
        "The answer is C: A large city": "C",
        "It is a hard one, and I'd say D": "D",
        "Either A or B.": NONE,
        "What a question!": NONE,
    },
    ("1", "2", "3", "4", "5"): {
        "I give it 4 out of 5.": "4",
        "Rating: 2/5": "2",
        "On a scale of 1 to 5, this is a 3.": "3",
        "Somewhere between 3 and 4.": NONE,
        "About 4.5 overall": NONE,
    },
    ("billing_issue", "late delivery"): {
        "This is a billing issue.": "billing_issue",
        "Late delivery, I am afraid.": "late delivery",
        "The delivery was fine.": NONE,
    },
}


def read_as(classes, said, **roles):
    truth = [*classes * 4, *[classes[0]] * len(said)]
    table = pd.DataFrame({"truth": truth, "answer": [*classes * 4, *said]})
    made = ac.from_predictions(table, **roles)
    return [made.answers[code] for code in made.learners[0].predicted[-len(said) :]]


@pytest.mark.parametrize("classes", READINGS, ids="/".join)
def test_each_wording(classes):
    wordings = READINGS[classes]
    assert dict(zip(wordings, read_as(classes, list(wordings)), strict=True)) == wordings


def test_a_reading_can_be_changed_or_switched_off():
    classes, said = ("yes", "no"), ["Yes, I suppose.", "Certainly not, never", "Well, no."]
    mapping = {said[0]: NONE, said[1]: "no"}
    assert read_as(classes, said, answers=mapping) == [NONE, "no", "no"]
    table = pd.DataFrame({"truth": ["yes", "no"] * 6, "model": [said[0], "no", "yes", "no"] * 3})
    notices = ac.from_predictions(table, answers={said[0]: NONE}).notices
    assert any("In 3 rows" in each.text and "counts as an error" in each.text for each in notices)
    assert read_as(classes, said, sentences=False) == [NONE] * 3


@pytest.mark.parametrize("name", ["review", "explanation", "text"])
def test_a_text_that_names_its_class_is_no_model(name):
    truth = pd.Series(["good", "bad", "bad"] * 20)
    table = pd.DataFrame(
        {"truth": truth, name: "The food was " + truth, "predicted": truth[::-1].tolist()}
    )
    assert ac.summarize(ac.from_predictions(table)).ranking == ("predicted",)
