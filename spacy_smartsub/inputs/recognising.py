"""Which format a file is in: by its ending, or where that says nothing, by how it opens."""

import re
from pathlib import Path

from ..errors import SmartsubError
from ..storage.files import NOT_TEXT, kind_of

BY_ENDING = {
    ".txt": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".spacy": "spacy",
    ".csv": "csv",
    ".tsv": "csv",
    ".nbib": "medline",
    ".medline": "medline",
    ".ris": "ris",
    ".pubtator": "pubtator",
    ".xml": "xml",
    ".nxml": "xml",
}
ALIASES = {"txt": "text", "tsv": "csv", "nbib": "medline", "pubmed": "xml", "jats": "xml"}
_UNREAD = (
    ".7z .bib .ciw .conll .conllu .db .doc .docx .enw .epub .feather .htm .html .ipynb .jpg .odt "
    ".ods .parquet .pdf .pkl .png .pptx .props .rtf .tar .tex .tgz .xls .xlsx .yaml .zip .zst"
).split()
_OPENINGS = {
    "jsonl": r'\{\s*"',
    "json": r'\[\s*(\{\s*"|"[^"]*("\s*[,\]]|$))',
    "medline": r"PMID- ",
    "ris": r"(.*\n){0,8}TY {1,2}- ",
    "pubtator": r"[\w.-]+\|t\|",
    "xml": r"<(\?xml|!DOCTYPE|Pubmed(Book)?Article|pmc-articleset|article[ >])",
}
# Exports that would pass for prose: how each opens, and what to choose in its place.
_REFUSED = {
    "EndNote's tagged format": (r"%0 \w", "RefMan (RIS)"),
    "Web of Science's plain text": (r"FN (Clarivate|Thomson|ISI)|PT [A-Z]\s*\nAU ", "RIS"),
    "Web of Science's tab-delimited file": (r"PT\tAU\t", "RIS"),
    "Scopus's plain text": (r"Scopus\s+EXPORT DATE", "RIS or CSV"),
    "RefWorks' tagged format": (r"RT [A-Z][\w ,]+\s*\n[A-Z][A-Z0-9] ", "RIS"),
    "Ovid's reprint format": (r"(.*\n){0,8}<1>\s*\n", "RIS"),
    "BibTeX": (r"@\w+\s*\{[^\s,]*,", "RIS"),
    'PubMed\'s "Abstract (text)" or "Summary (text)"': (
        r"(\d+[.:] )?[^\n]{3,120}\.\s+(19|20)\d\d[^\n]{0,60}[;:.][^\n]{0,80}\s*doi:\s"
        r"|(?s:.*)(\nAuthor information:|\sPMID:\s+\d+(\.|;| \[|\s*\n))",
        'the format "PubMed"',
    ),
}


def looks_like_path(text: str) -> bool:
    """Whether a command's TEXT was meant as its input file, which may be misspelt too."""
    if not text.strip() or len(text.encode()) > 250 or "\0" in text:
        return False
    path = Path(text)
    is_named_so = kind_of(path) in (*BY_ENDING, *_UNREAD) and not re.search(r"\s", text)
    return is_named_so or (path.exists() and any(map(str.isalnum, text)))


def recognise(file: Path, opening: str) -> str:
    """Databases save many formats as .txt, and standard input has no ending."""
    ending = kind_of(file)
    kind = BY_ENDING.get(ending, "text")
    if kind == "text":
        kind = next((name for name, start in _OPENINGS.items() if re.match(start, opening)), kind)
    for name, (start, choice) in _REFUSED.items() if kind == "text" else ():
        if re.match(start, opening):
            raise SmartsubError(
                f"this is {name}, which is not read. Export {choice} in its place. If it is "
                "prose, pass --input-format text."
            )
    if ending in _UNREAD or re.match(r"%PDF-|\{\\rtf|<html|<!doctype html", opening, re.I):
        raise SmartsubError(
            f"{ending or 'such'} files are not read. The input must be {', '.join(BY_ENDING)}. "
            "`smartsub convert` reads annotated XML and CoNLL."
        )
    if opening.count("\0") > len(opening) / 10:
        raise SmartsubError(NOT_TEXT)
    return kind
