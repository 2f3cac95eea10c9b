import bz2
import csv
import gzip
import io
import json
import lzma
import shutil
import subprocess
import sys

import psutil
import pytest
from helpers import DATA, ROOT, needs_corpora, smartsub

from spacy_smartsub import SmartsubError, SmartsubWarning
from spacy_smartsub.inputs.reading import InputOptions, read_items

FORMATS = ROOT / "tests" / "fixtures" / "formats"
FIRST, SECOND = "Zinc in café yeast", ("12", 'Heat, cold; and "folds"')
EXPECTED = {
    "pubmed.xml": [("11", f"{FIRST}\n\nRESULTS\n\nZinc blocks the PMA1 pump."), SECOND],
    "article.nxml": [("11", f"{FIRST}\n\nResults\n\nZinc blocks the PMA1 pump [4]. [formula]")],
    "pubmed.nbib": [("11", f"{FIRST}\n\nZinc blocks the PMA1 pump."), SECOND],
    "table.csv": [("11", FIRST), SECOND],
    "array.json": [("11", FIRST), SECOND],
}
SAVED = {
    "": str.encode,
    ".gz": lambda text: gzip.compress(text.encode()),
    ".bz2": lambda text: bz2.compress(text.encode()),
    ".xz": lambda text: lzma.compress(text.encode()),
    " marked": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    " utf-16": lambda text: text.encode("utf-16"),
}


def read(path, **options):
    records = [item.record() for item in read_items(path, InputOptions(**options))]
    return [(record.get("id"), record["text"]) for record in records]


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("way", SAVED)
def test_each_format_as_people_save_it(name, way, tmp_path):
    path = tmp_path / (name + way if way.startswith(".") else f"é{way} {name}")
    path.write_bytes(SAVED[way]((FORMATS / name).read_text("utf-8")))
    assert read(path) == EXPECTED[name]


@pytest.mark.parametrize("name", EXPECTED)
def test_another_encoding_is_named_and_never_guessed(name, tmp_path):
    (path := tmp_path / name).write_bytes((FORMATS / name).read_text("utf-8").encode("cp1252"))
    assert read(path, encoding="cp1252") == EXPECTED[name]
    with pytest.raises(SmartsubError, match=name):
        read(path)


@pytest.mark.parametrize("gap", [";", "\t"])
def test_a_table_as_excel_saves_it(gap, tmp_path):
    rows = [["My abstracts", "", ""], [""] * 3, ["Key", "Year", "Summary "], ["11", 1, FIRST]]
    with (tmp_path / "a.csv").open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=gap).writerows([*rows, [""] * 3, [SECOND[0], 2, SECOND[1]]])
    assert read(tmp_path / "a.csv", text_column="summary", id_column="Key") == EXPECTED["table.csv"]
    with pytest.raises(SmartsubError, match="--text-column"):
        read(tmp_path / "a.csv")


def test_one_document_a_line(tmp_path):
    (tmp_path / "a.txt").write_text("One.\nTwo.\n\nThree.")
    assert [text for _, text in read(tmp_path / "a.txt", lines=True)] == ["One.", "Two.", "Three."]


def test_a_folder_names_what_it_skips_and_a_file_of_another_kind_is_refused(tmp_path):
    shutil.copy(FORMATS / "table.csv", tmp_path)
    (tmp_path / "paper.pdf").write_text("%PDF-1.4")
    with pytest.warns(SmartsubWarning, match="skipped paper.pdf"):
        assert read(tmp_path) == EXPECTED["table.csv"]
    with pytest.raises(SmartsubError, match=".pdf files are not read"):
        read(tmp_path / "paper.pdf")


def test_a_baseline_file_reads_in_bounded_memory(tmp_path):
    record = "<PubmedArticle><PMID>1</PMID><ArticleTitle>T</ArticleTitle>{}</PubmedArticle>"
    with gzip.open(tmp_path / "a.xml.gz", "wt", compresslevel=1) as stream:
        stream.write("<PubmedArticleSet>")
        stream.writelines([record.format(f"<Note>{'x' * 10_000}</Note>")] * 30_000)
        stream.write("</PubmedArticleSet>")
    process = psutil.Process()
    sizes = [process.memory_info().rss for _ in read_items(tmp_path / "a.xml.gz")]
    assert len(sizes) == 30_000 and max(sizes) - sizes[0] < 30e6  # The file holds 300 MB.


@needs_corpora
def test_every_real_article_reads():
    articles = [pair for name in ("plos", "pmc-trials") for pair in read(DATA / name)]
    assert len(articles) == 611 and all(key and text for key, text in articles)
    assert not any("</" in text or "\\usepackage" in text for _, text in articles)


def test_a_bad_record_is_reported_and_the_others_are_kept(tiny_path, tmp_path):
    source, output = tmp_path / "a.jsonl", tmp_path / "b.jsonl"
    source.write_text('{"id": 1, "text": "A."}\n{"text": null}\n{"id": NaN, "text": "B."}\n')
    result = smartsub("label", "-i", source, "-o", output, "-m", tiny_path)
    assert result.code == 3 and "line 2: the record has no 'text'" in result.err
    assert [json.loads(line)["id"] for line in output.read_text().splitlines()] == [1, "a.jsonl:3"]


def test_json_lines_on_standard_input(tiny_path):
    command = [sys.executable, "-m", "spacy_smartsub", "label", "-m", tiny_path, "-f", "jsonl"]
    record = json.loads(subprocess.check_output(command, input=b'{"id": 7, "text": "Go."}\n'))
    assert (record["id"], record["text"]) == (7, "Go.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["abstracts.csv"], "use --input abstracts.csv"),
        ([FORMATS], "use --input"),
        (["Go.", "-o", "out.xlsx"], "writes no .xlsx"),
        (["Go.", "-o", "/dev/full", "-f", "csv"], "No space left"),
    ],
)
def test_mistakes_in_naming_files(arguments, message, tiny_path):
    result = smartsub("relations", *arguments, "-m", tiny_path)
    assert result.code == 1 and message in result.err


def test_labels_table_names_the_predicate():
    rows = list(csv.DictReader(io.StringIO(smartsub("label", "Ann sold it.", "-f", "csv").out)))
    names = ("predicate_text", "lemma", "sense", "inventory", "start_char", "end_char")
    assert [rows[-1][name] for name in names] == ["sold", "sell", "sell.01", "propbank", "9", "11"]
