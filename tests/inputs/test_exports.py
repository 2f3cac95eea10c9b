"""Files as databases and spreadsheets write them."""

import csv
import gzip
import io
import json
import re
import warnings

import pytest
from helpers import DATA, needs_corpora, smartsub
from lxml import etree

from spacy_smartsub import SmartsubError, SmartsubWarning
from spacy_smartsub.inputs.reading import read_items

pytestmark = pytest.mark.filterwarnings("ignore::spacy_smartsub.SmartsubWarning")
MATH = '<inline-formula><mml:math xmlns:mml="m"><mml:mi>{}</mml:mi></mml:math></inline-formula>'


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def texts(path):
    return {str(item.record()["id"]): item.record()["text"] for item in read_items(path)}


def rows(*arguments):
    result = smartsub(*arguments, "--format", "jsonl")
    return [json.loads(line) for line in result.out.splitlines()]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("We injected 10<sup>6</sup> cells.", "We injected 10^6 cells."),
        ("FEV<sub>1 </sub>rose by 10<sup>4 </sup>units.", "FEV1 rose by 10^4 units."),
        ('It was found<xref ref-type="fn">a</xref> there.', "It was found there."),
        ('[Ca<sup>2+</sup>]<xref ref-type="bibr">5</xref> rose.', "[Ca2+] [5] rose."),
        ("NF-<inline-formula>κ</inline-formula>B", "NF-κB"),
        (MATH.format("β") + "-catenin", "β-catenin"),
        ("so <disp-formula>x</disp-formula> holds", "so [formula] holds"),
    ],
)
def test_markup_keeps_its_meaning(save, markup, text):
    path = save("a.nxml", f"<article><body><p>{markup}</p></body></article>")
    assert list(texts(path).values()) == [text]


@needs_corpora
def test_no_real_article_has_a_number_or_word_that_its_xml_lacks():
    """The independent reading: an exponent must stand, and no citation may touch a word."""
    parser, checked = etree.XMLParser(resolve_entities=False, load_dtd=False), 0
    for path in [*(DATA / "plos").rglob("*.xml"), *(DATA / "pmc-trials").rglob("*.*xml")]:
        (text,) = texts(path).values()
        tree = etree.parse(path, parser)
        outside = "[not(ancestor::table-wrap|ancestor::supplementary-material|ancestor::fn)]"
        for power in tree.xpath(f"/article/body//p/sup{outside}"):
            before = power.getprevious()
            before = power.getparent().text if before is None else before.tail
            if re.search(r"\b10$", before or "") and re.fullmatch(r"[−-]?\d+", power.text or ""):
                assert f"10^{power.text}" in text, path
                checked += 1
        whole = "".join(tree.getroot().itertext())
        for citation in tree.xpath(f"/article/body//p/xref[@ref-type='bibr']{outside}"):
            before = citation.getprevious()
            before = citation.getparent().text if before is None else before.tail
            word = re.search(r"[a-z]{4,}$", before or "")
            if word and (fused := f"{word[0]}{citation.text}") in whole and citation.text.isdigit():
                assert fused not in text, path
    assert checked > 100


def test_quotes_in_tables_never_merge_rows(save):
    cells = ['"Smart" drugs block it.', '"We stopped', 'A 5" pipe burst.', "Zinc blocks it."]
    path = save("a.tsv", "id\ttext\n" + "".join(f"{i}\t{cell}\n" for i, cell in enumerate(cells)))
    assert texts(path) == dict(zip("0123", cells, strict=True))
    path = save("a.csv", 'id,text\n1,"Meeting on "Ion Flow""\n2,Zinc blocks it.\n')
    result = smartsub("label", "-i", path, "-f", "jsonl")
    assert result.code == 3 and "line 2" in result.err and json.loads(result.out)["id"] == "2"


def test_a_long_cell_is_read(save):
    assert (
        len(texts(save("a.csv", f'id,text\n1,"{"Zinc blocks it. " * 20_000}"\n'))["1"]) == 320_000
    )


def test_a_value_is_not_taken_for_the_header(save):
    with pytest.raises(SmartsubError, match="--text-column"):
        texts(save("a.csv", "id,type,body\n1,abstract,Zinc blocks it.\n"))


@pytest.mark.parametrize("column", ["Abstract", "Abstract Note"])
def test_an_exported_abstract_is_cleaned(save, column):
    cell = "<h4>Background</h4><i>TP53</i> fell 10<sup>3</sup> times (p<0.01). © 2020 Big Press."
    clean = {"7": "Background\n\nTP53 fell 10^3 times (p<0.01)."}
    assert texts(save("a.csv", f"DOI,PubMed ID,{column}\n,7,{cell}\n")) == clean
    assert texts(save("a.json", json.dumps([{"pmid": 7, "abstract": cell}]))) == clean
    with pytest.raises(SmartsubError, match="has nothing"):
        texts(save("b.csv", f"id,{column}\n1,[No abstract available]\n"))


def test_ris_keeps_a_field_that_a_word_processor_changed(save):
    ris = "TY  - JOUR\nTI\xa0\xa0– Copper\nAB  - It helps.\nDO  - 1\nER  - \n"
    assert texts(save("a.ris", ris)) == {"1": "Copper\n\nIt helps."}


def test_ris_is_read_whatever_its_ending(save):
    ris = "TY  - JOUR\r\nTI  - Copper\r\nAB  - Copper blocks\r\nthe pump.\r\n"
    ris += "DO  - 10.1/x\r\nER  - \r\n"
    assert texts(save("a.txt", ris)) == {"10.1/x": "Copper\n\nCopper blocks the pump."}


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("%0 Journal Article\n%T Copper\n", "EndNote"),
        ("FN Clarivate Analytics Web of Science\nVR 1.0\n", "Web of Science"),
        ("1. J Ions. 2020 Jan;3(1):1-9. doi: 10.1/x.\n\nCopper blocks it.\n", "PubMed"),
    ],
)
def test_other_exports_are_refused_by_name(save, content, named):
    with pytest.raises(SmartsubError, match=f"{named}.*Export"):
        texts(save("a.txt", content))


def test_pubtator_entities_reach_the_rows(save):
    lines = ["9|t|Aspirin inhibits COX-1.", "9|a|", "9\t0\t7\tAspirin\tChemical\tMESH:D001241"]
    path = save("a.txt", "\n".join([*lines, "9\t17\t22\tCOX-1\tGene\t5742"]))
    (relation,), (finding,) = (rows(command, "-i", path) for command in ("relations", "findings"))
    assert relation["agent_entities"][0]["kb_id"] == finding["cause_id"] == "MESH:D001241"
    assert (finding["target_id"], finding["id"], finding["source"]) == ("5742", "9", str(path))


def test_rows_name_their_file_record_and_section(save, tmp_path):
    (tmp_path / "in").mkdir()
    save("in/PMID-1.txt", b"Bad \xff byte.\n\nRESULTS: Zinc blocks the pump.\n")
    (row,) = rows("relations", "-i", tmp_path / "in")
    assert (row["document"], row["id"], row["section"]) == (1, "PMID-1.txt:3", "RESULTS")
    assert row["source"] == str(tmp_path / "in" / "PMID-1.txt")


def test_pubmed_versions_deletions_and_other_languages(save):
    def record(version, inner):
        pmid = f'<PMID Version="{version}">5</PMID>'
        return f"<PubmedArticle><MedlineCitation>{pmid}{inner}</MedlineCitation></PubmedArticle>"

    title = "<ArticleTitle>Zinc blocks it.</ArticleTitle>"
    spanish = '<OtherAbstract Language="spa"><AbstractText>Hola.</AbstractText></OtherAbstract>'
    body = record(1, title) + record(2, title + spanish)
    body += "<DeleteCitation><PMID>6</PMID></DeleteCitation>"
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", SmartsubWarning)
        read = texts(save("a.xml", f"<PubmedArticleSet>{body}</PubmedArticleSet>"))
    assert read == {"5": "Zinc blocks it.", "5.2": "Zinc blocks it."}
    assert "'spa'" in str(notes[0].message) and "deleted 6" in str(notes[1].message)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", "[" * 100_000),
        ("a.txt.gz", "word\n" * 800_000),
        ("a.nbib.gz", "PMID- 1\nAB  - a\n" + "      word\n" * 400_000),
        ("a.ris.gz", "TY  - JOUR\nAB  - a\n" + "word\n" * 800_000),
        ("a.csv.gz", 'id,text\n1,"' + "word\n" * 800_000),
        ("a.xml.gz", "<PubmedArticleSet><PubmedArticle>" + "<b>word</b>" * 3_000_000),
    ],
    ids=lambda value: value[:9],
)
def test_what_is_past_a_limit_is_refused(save, name, content):
    data = gzip.compress(content.encode(), 1) if name.endswith("gz") else content
    with pytest.raises(SmartsubError, match="past the limit"):
        texts(save(name, data))


@pytest.mark.parametrize("command", [["label"], ["findings"], ["diff", "general", "general"]])
def test_a_file_that_cannot_be_read_to_its_end_leaves_the_old_output(save, tmp_path, command):
    source = save("a.json", '[{"text": "Zinc blocks it."}, {"text": oops}]')
    output = save("out.jsonl", "old")
    result = smartsub(*command, "-i", source, "-o", output)
    assert result.code == 1 and "item 2" in result.err and "was not read" in result.err
    assert output.read_text() == "old" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("command", ["label", "relations", "findings"])
def test_compressed_csv_with_a_list_as_id(save, tmp_path, command):
    source = save("a.jsonl", json.dumps({"id": ["a", 1], "text": "Zinc blocks the pump."}))
    assert smartsub(command, "-i", source, "-o", tmp_path / "rows.csv.gz").code == 0
    row = next(
        csv.DictReader(
            io.StringIO(gzip.decompress((tmp_path / "rows.csv.gz").read_bytes()).decode())
        )
    )
    assert (row["id"], row["source"]) == ('["a", 1]', str(source))
