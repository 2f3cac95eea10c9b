"""How often the constructions of one fact give the same lemma, agent and theme.

python benchmarks/relations.py [dev|test] [MODEL]
"""

import sys
from pathlib import Path

from common import show

import spacy_smartsub


def main(split="test", model="biomedical"):
    lines = Path(__file__).with_name("facts.txt").read_text("utf-8").splitlines()
    facts = [line.split("|") for line in lines if not line.startswith("#")]
    nlp, results = spacy_smartsub.load(model, exclude=["smartsub_explainer"]), []
    for fact in facts[:15] if split == "dev" else facts[15:]:
        wanted = [part.lower() for part in fact[:3]]
        results.append([])
        for doc in nlp.pipe(fact[3:]):
            rows = spacy_smartsub.relations(doc)
            found = [[(row[k] or "").lower() for k in ("lemma", "agent", "theme")] for row in rows]
            results[-1].append(wanted in found)
            if split == "dev" and wanted not in found:
                print(doc.text, found, file=sys.stderr)
    hits = [hit for own in results for hit in own]
    show(
        "sentences that give their fact's row",
        f"{sum(hits)} of {len(hits)}, {sum(hits) / len(hits):.1%}",
    )
    show("facts for which all do", f"{sum(map(all, results))} of {len(results)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
