"""Words and constructions as papers have them."""

import pytest


def missed(*case):
    """A known error of the default model, which the model card lists."""
    return pytest.param(*case, marks=pytest.mark.xfail(strict=True))


def roles(label, text, predicate):
    frame = next(frame for frame in label(text)._.frames if frame.predicate.text == predicate)
    return {argument.role: argument.span.text for argument in frame.arguments}


@pytest.mark.parametrize(
    ("text", "predicate", "lemma"),
    [
        ("IL-6 up-regulates hepcidin.", "up-regulates", "upregulate"),
        ("The upregulation of hepcidin", "upregulation", "upregulate"),
        ("Technicians re-tested the samples.", "re-tested", "retest"),
    ],
)
def test_a_hyphenated_verb_is_one_predicate(label, text, predicate, lemma):
    (frame,) = label(text)._.frames
    assert (frame.predicate.text, frame.lemma) == (predicate, lemma)
    assert frame.sense is None or frame.sense.replace("-", "").replace("_", "").startswith(lemma)


def test_an_auxiliary_is_told_from_a_copula(label):
    frames = label("Genes are encoded. Genes are small.")._.frames
    assert [f.auxiliary for f in frames if f.lemma == "be"] == [True, False]
    frame = label("The protein is degraded by nuclear enzymes.")._.frames[0]
    assert (frame.predicate.text, frame.auxiliary, frame.arguments) == ("is", True, [])


@pytest.mark.parametrize(
    ("text", "predicate", "wanted"),
    [
        ("TNF-induced apoptosis requires caspase-8.", "induced", ["TNF", "apoptosis"]),
        ("Inhibition of Notch promotes differentiation of hair cells.", "Inhibition", ["of Notch"]),
        (
            "Inhibition of Notch promotes differentiation of hair cells.",
            "differentiation",
            ["of hair cells"],
        ),
        (
            "We therefore screened a mouse testis cDNA library to obtain the full clone.",
            "obtain",
            ["We", "the full clone"],
        ),
        missed("When heated, the protein unfolds.", "heated", ["the protein"]),
        ("We found the gene that the virus destroys.", "destroys", ["the gene", "the virus"]),
        ("The chef washed and sliced the onions.", "washed", ["The chef", "the onions"]),
        missed("Which book did Tom say that Sue bought?", "bought", ["Which book", "Sue"]),
        missed("The decision was made in Geneva.", "made", ["in Geneva"]),
        missed("Fasting spares muscle", "spares", ["Fasting", "muscle"]),
        (
            "Ligand binding activates the receptor [7-9] and opens the pore [10].",
            "activates",
            ["the receptor"],
        ),
        (
            "Do these steps:\n1. Wash the cells\n2. Add the buffer\n3. Spin the tube",
            "Add",
            ["the buffer"],
        ),
    ],
)
def test_arguments_are_found_whole(label, text, predicate, wanted):
    assert set(wanted) <= set(roles(label, text, predicate).values())
