"""Words and constructions as papers have them."""

import pytest


def roles(label, text, predicate):
    frame = next(frame for frame in label(text)._.frames if frame.predicate.text == predicate)
    return {argument.role: argument.span.text for argument in frame.arguments}


@pytest.mark.parametrize(
    ("text", "predicate", "lemma"),
    [
        ("IL-6 up-regulates hepcidin.", "up-regulates", "upregulate"),
        ("The upregulation of hepcidin is fast.", "upregulation", "upregulate"),
        ("Technicians re-tested the samples.", "re-tested", "retest"),
    ],
)
def test_a_hyphenated_verb_is_one_predicate(label, text, predicate, lemma):
    # PropBank gives frames to "is" and to the adjective after it too.
    (frame,) = [frame for frame in label(text)._.frames if frame.lemma not in ("be", "fast")]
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
        ("When heated, the protein unfolds.", "heated", ["the protein"]),
        ("We found the gene that the virus destroys.", "destroys", ["the gene", "the virus"]),
        ("The chef washed and sliced the onions.", "washed", ["The chef", "the onions"]),
        ("Which book did Tom say that Sue bought?", "bought", ["Which book", "Sue"]),
        ("The decision was made in Geneva.", "made", ["in Geneva"]),
        ("Fasting spares muscle", "spares", ["Fasting", "muscle"]),
        ("Gout results from hyperuricaemia.", "results", ["Gout"]),
        ("Zinc blocks pumps", "blocks", ["Zinc", "pumps"]),
        ("Taxol-induced tumor shrinkage was rapid.", "induced", ["Taxol", "tumor shrinkage"]),
        ("Ang II-induced hypertrophy was blocked.", "induced", ["Ang II", "hypertrophy"]),
        *(
            (
                "Methylation and transactivation of the promoter follow stress.",
                noun,
                ["of the promoter"],
            )
            for noun in ("Methylation", "transactivation")
        ),
        ("(R)-ketamine blocks the receptor.", "blocks", ["(R)-ketamine"]),
        ("Cells released H(2)O(2).", "released", ["H(2)O(2)"]),
        ("Insulin raises [Ca2+]i.", "raises", ["[Ca2+]i"]),
        ("AMPK blocks lipid synthesis by phosphorylating ACC.", "phosphorylating", ["AMPK", "ACC"]),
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
