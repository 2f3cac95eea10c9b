"""Sizes past which input is refused, set well above what real text needs."""

MAX_SENTENCE_WORDS = 2_000
MAX_DOCUMENT_CHARACTERS = 1_000_000
MAX_DOCUMENT_VARIANTS = 500_000
# A row of a table, a tagged record, a block of text. A few times a document, for the other fields.
MAX_RECORD_CHARACTERS = 3_000_000
# A JSON record, which may hold a whole document's explanations.
MAX_LINE_CHARACTERS = 200_000_000
MAX_JSON_DEPTH = 100
MAX_ARTICLE_BYTES = 25_000_000
# A file that is read whole: annotated XML, or a compressed file of weights or Docs.
MAX_XML_BYTES = MAX_UNPACKED_BYTES = 200_000_000
