import pytest

from spacy_smartsub.annotation.frames import make_frame, write_frames


@pytest.fixture(scope="package")
def doc(nlp):
    doc = nlp.make_doc("The drug blocks the kinase in cells.")
    gold = make_frame(doc, (2, 3), [("ARG0", 1, 2), ("ARG1", 3, 5), ("ARG4", 6, 7)])
    write_frames(doc, [gold], key="srl_gold")
    return nlp(doc)
