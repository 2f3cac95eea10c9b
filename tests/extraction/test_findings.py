import json
import random
import shlex

import pytest
from helpers import DATA, needs_corpora, smartsub

from spacy_smartsub import findings, relations
from spacy_smartsub.evaluation.claim_measures import score_corpus
from spacy_smartsub.extraction.abbreviations import find_abbreviations
from spacy_smartsub.runtime.progress import silent

PAPERS = [
    "Tumor necrosis factor (TNF) increases pain. Zinc lowers fever.",
    "TNF increased pain. TNF increases pain in rats.",
    "Tumor necrosis factor (TNF) did not increase pain.",
]


@pytest.fixture
def papers(tmp_path):
    lines = (json.dumps({"id": f"p{i}", "text": text}) for i, text in enumerate(PAPERS))
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    return tmp_path / "a.jsonl"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Loss of PTEN increases AKT activity.", ["PTEN decreases AKT stated"]),
        ("PTEN negatively regulates AKT.", ["PTEN decreases AKT stated"]),
        ("PTEN-deficient cells had more AKT activity.", ["PTEN decreases AKT stated"]),
        ("PTEN is an inhibitor of AKT.", ["PTEN decreases AKT stated"]),
        ("Mortality decreased by 30% with metformin.", ["metformin decreases Mortality stated"]),
        ("Blood pressure was reduced by week 12.", ["None decreases Blood pressure stated"]),
        (
            "Aspirin caused a dose-dependent inhibition of COX-2.",
            ["Aspirin decreases COX-2 stated"],
        ),
        (
            "Aspirin inhibited COX-1 but not COX-2.",
            ["Aspirin decreases COX-1 stated", "Aspirin decreases COX-2 denied"],
        ),
        (
            "Metformin reduced glucose by 8% and insulin by 10%.",
            ["Metformin decreases glucose stated", "Metformin decreases insulin stated"],
        ),
        ("Aspirin had no effect on bleeding.", ["Aspirin affects bleeding denied"]),
        (
            "Treated children were less likely to relapse.",
            ["Treated children decreases relapse stated"],
        ),
        ("Pain was lower with the drug than with placebo.", ["drug decreases Pain stated"]),
        ("Aspirin may prevent stroke.", ["Aspirin decreases stroke hedged"]),
        ("We collected samples.", []),
    ],
)
def test_findings(label, text, wanted):
    rows = findings(label(text))
    assert _rows(label(text)) == wanted
    for row in rows:
        assert text[row["target_start_char"] : row["target_end_char"]] == row["target"]
        assert row["comparator"] == ("placebo" if "placebo" in text else None)


def test_the_process_stands_apart_from_its_target(label):
    (row,) = findings(label("Loss of PTEN increases the phosphorylation of AKT."))
    assert (row["effect"], row["target"], row["target_process"]) == (
        "decreases",
        "AKT",
        "phosphorylation",
    )


def test_abbreviations():
    text = (
        "Heat shock protein (HSP) rose (p < 0.05) in cells (mostly), and so did NO (nitric oxide)."
    )
    assert find_abbreviations(text) == {"HSP": "Heat shock protein", "NO": "nitric oxide"}


def test_a_summary_counts_papers_under_any_form_of_a_term(papers):
    result = smartsub("findings", "-i", papers, "--summary", "--about", "tnf", "-f", "jsonl")
    (row,) = map(json.loads, result.out.splitlines())
    assert (row["cause"], row["target"]) == ("Tumor necrosis factor", "pain")
    assert (row["increases"], row["no_effect"], row["ids"]) == (2, 1, ["p0", "p1", "p2"])
    assert "No finding names gold" in smartsub("findings", "-i", papers, "--about", "gold").err


@pytest.mark.parametrize("command", ["findings", "relations"])
def test_a_run_on_workers_gives_the_same_rows_and_resumes(papers, tmp_path, command):
    arguments = (
        command,
        "-i",
        papers,
        "-o",
        tmp_path / "rows.csv",
        "--workers",
        1,
        "--shard-size",
        2,
    )
    assert smartsub(*arguments).code == 0
    assert (tmp_path / "rows.csv").read_text() == smartsub(command, "-i", papers, "-f", "csv").out
    assert "2 were already done" in smartsub(*arguments).err


def test_the_page_on_a_phone(visit, papers):
    html = smartsub("findings", "-i", papers, "-f", "html").out
    page = visit(html, viewport={"width": 390, "height": 800})
    rows = page.locator(".ss-findings > details:visible")
    page.get_by_label("Sort by").select_option("decreases")
    assert rows.count() == 2 and rows.first.inner_text().startswith("Zinc")
    page.get_by_label("Search").fill("tnf")
    rows.locator("summary").click()
    assert rows.locator("mark.ss-cause").first.inner_text().startswith("Tumor necrosis factor")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    explained = smartsub(*shlex.split(rows.locator("code").first.inner_text())[1:])
    assert "increase.01" in explained.out


@needs_corpora
def test_floors_on_peoples_annotation(nlp):
    with nlp.select_pipes(disable=["smartsub_explainer"]):
        scores = score_corpus(nlp, DATA / "bionlp", "dev", 1, silent)
        scores |= score_corpus(nlp, DATA / "evidence-inference", "dev", 1, silent)
    floors = {"triggers": 0.92, "participants": 0.75, "sides": 0.71, "signed pairs": 0.46}
    floors |= {"denied": 0.54, "uncertain": 0.46, "right, of all": 0.5, "right, of answered": 0.82}
    assert {name: scores[name] for name, floor in floors.items() if scores[name] < floor} == {}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "METHODS: Zinc was given to reduce fever. RESULTS: Zinc reduced pain.",
            ["decreases pain"],
        ),
        ("Zinc improved symptoms.", ["decreases symptoms"]),
        ("Several factors increase the risk.", []),
        ("The two shells are similar in shape.", []),
        ("Ann contributed to the manuscript.", []),
    ],
)
def test_only_what_is_worth_counting_gets_a_row(label, text, wanted):
    assert [f"{row['effect']} {row['target']}" for row in findings(label(text))] == wanted


def _rows(doc):
    return [f"{r['cause']} {r['effect']} {r['target']} {r['status']}" for r in findings(doc)]


ARMS = "Mortality was {} in the statin group and {} in the placebo group{}."


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (ARMS.format("26%", "45%", " (P = 0.01)"), ["statin decreases Mortality stated"]),
        (ARMS.format("4.5%", "2.6%", " (P < 0.01)"), ["statin increases Mortality stated"]),
        (ARMS.format("26%", "45%", " (P = 0.17)"), ["statin affects Mortality denied"]),
        (ARMS.format("26%", "45%", ""), []),
        ("We examined the effect of zinc on fever.", ["zinc affects fever asked"]),
        (
            "There was no difference between the groups with regard to pain.",
            ["None affects pain denied"],
        ),
        (
            "Zinc caused a fall in fever and a rise in appetite.",
            ["Zinc decreases fever stated", "Zinc increases appetite stated"],
        ),
        (
            "Wortmannin, a PI3K inhibitor, reduced migration.",
            ["Wortmannin decreases PI3K stated", "Wortmannin decreases migration stated"],
        ),
        (
            "Zinc inhibited two kinases, such as AKT1 and ERK2.",
            ["Zinc decreases AKT1 stated", "Zinc decreases ERK2 stated"],
        ),
        ("Metformin improved plasma glucose.", ["Metformin affects plasma glucose stated"]),
        ("Dialysis led to an improvement in mortality.", ["Dialysis decreases mortality stated"]),
        ("Aspirin 100 mg reduced stroke.", ["Aspirin decreases stroke stated"]),
        (
            "Smoking was associated with increased pain and fever.",
            ["Smoking increases pain stated", "Smoking increases fever stated"],
        ),
        ("Helmets protect cyclists from head injury.", ["Helmets decreases head injury stated"]),
        ("We hypothesized that zinc reduces fever.", ["zinc decreases fever asked"]),
        ("The effect of zinc on fever", ["zinc affects fever asked"]),
        ("Zinc reduced side effects.", ["Zinc decreases side effects stated"]),
        ("Succimer lowered blood lead.", ["Succimer decreases blood lead stated"]),
        (
            "Zinc caused lower urinary tract symptoms.",
            ["Zinc increases lower urinary tract symptoms stated"],
        ),
        (
            "Muscle mass decreased significantly less in the zinc group than in the control group.",
            ["zinc increases Muscle mass stated"],
        ),
        (
            "Time to recovery was significantly faster with zinc than with placebo.",
            ["zinc decreases Time to recovery stated"],
        ),
        ("Atenolol reduced heart rate.", ["Atenolol decreases heart rate stated"]),
        ("Aspirin inhibits NF-κB.", ["Aspirin decreases NF-κB stated"]),
    ],
)
def test_the_ways_in_which_papers_tell_results(label, text, wanted):
    assert _rows(label(text)) == wanted


@pytest.mark.parametrize(
    ("text", "comparator"),
    [
        ("Zinc reduced fever compared with no treatment.", "no treatment"),
        ("Fever was lower (CI 1 to 9; p = 0.01) with zinc than with placebo.", "placebo"),
        ("Women given zinc had less fever than women in the placebo group.", "placebo"),
        ("Fever was lower for patients treated with zinc than for those given iron.", "iron"),
        ("Zinc reduced fever compared to controls in the first year.", "controls"),
        ("Fever was higher in the placebo group than in the zinc group.", "placebo"),
    ],
)
def test_a_comparator_is_the_other_arm_and_a_control_is_no_cause(label, text, comparator):
    (row,) = findings(label(text))
    assert [row[column].lower() for column in ("cause", "effect", "target", "comparator")] == [
        "zinc",
        "decreases",
        "fever",
        comparator,
    ]


@pytest.mark.parametrize(
    ("text", "lemma", "sides"),
    [
        ("Zinc plays a key role in wound healing.", "play", ("Zinc", "wound healing")),
        ("Zinc blocked the growth and spread of tumours.", "grow", (None, "tumours")),
        ("Cell growth is sensitive to rapamycin.", "sensitive", ("rapamycin", "Cell growth")),
        ("Imatinib is a drug that blocks ABL.", "block", ("Imatinib", "ABL")),
    ],
)
def test_a_side_may_stand_outside_its_frame(label, text, lemma, sides):
    (row,) = (row for row in relations(label(text)) if row["lemma"] == lemma)
    assert (row["agent"], row["theme"]) == sides


def test_a_whole_article_keeps_only_the_surer_rows(label):
    text = "Aspirin significantly reduced pain. Treated children were less likely to relapse."
    assert len(_rows(label(text))) == 2
    article = text + " We collected the samples and stored them in a freezer." * 150
    assert _rows(label(article)) == ["Aspirin decreases pain stated"]


def test_any_piece_of_a_sentence_can_be_read(nlp):
    words = (
        "More TNF-induced pain (p < 0.05) was 3 and -4 in A, an inhibitor of B, than in its "
        "absence, and a role for growth and spread of cells fell more in a dose-dependent manner"
    ).split()
    generator = random.Random(0)
    starts = [generator.randrange(len(words)) for _ in range(120)]
    texts = [" ".join(words[start : start + generator.randint(1, 9)]) for start in starts]
    docs = list(nlp.pipe(texts, disable=["smartsub_explainer"]))
    rows = findings(docs) + relations(docs)
    assert rows and all(row["sentence"] in texts[row["document"]] for row in rows)
