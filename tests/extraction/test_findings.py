import json
import shlex

import pytest
from helpers import DATA, needs_corpora, smartsub

from spacy_smartsub import findings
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
    assert [f"{r['cause']} {r['effect']} {r['target']} {r['status']}" for r in rows] == wanted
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
    floors = {"triggers": 0.92, "participants": 0.75, "sides": 0.65, "signed pairs": 0.4}
    floors |= {"denied": 0.54, "uncertain": 0.46, "right, of all": 0.43, "right, of answered": 0.8}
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
