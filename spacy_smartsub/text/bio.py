"""BIO tags as integers, and the best valid path through their probabilities."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..errors import SmartsubError

# (label, start, end), with `end` exclusive.
LabelledSpan = tuple[str, int, int]
# Log probabilities, and the sequence that each row belongs to -> tags.
Search = Callable[[np.ndarray, np.ndarray], np.ndarray]
# Bounds the search in a long list whose every item looks like the same argument.
_MAX_PLACES = 6


class TagSet:
    """The columns of a (words x tags) array."""

    def __init__(self, tags: Sequence[str]) -> None:
        self.tags = tuple(tags)
        self.index = {tag: i for i, tag in enumerate(self.tags)}
        bad = [t for t in self.tags if t != "O" and not (t[:2] in ("B-", "I-") and t[2:])]
        if bad or "O" not in self.index or len(self.index) != len(self.tags):
            raise SmartsubError(
                "Labels must be distinct BIO tags and include 'O', such as "
                f"['O', 'B-PER', 'I-PER']. Found {bad or list(self.tags)}."
            )
        self.outside = self.index["O"]
        pairs = [(i, self.index.get(f"B-{t[2:]}")) for t, i in self.index.items() if t[0] == "I"]
        # An I tag without a B tag of its own (some CoNLL models) may open a span.
        self._inside = np.array([i for i, begin in pairs if begin is not None], dtype=np.intp)
        self._begin = np.array([begin for _, begin in pairs if begin is not None], dtype=np.intp)

    @classmethod
    def from_labels(cls, labels: Iterable[str]) -> "TagSet":
        """O, then B and I for each label, so that a new label only appends columns."""
        return cls(["O", *(f"{prefix}-{label}" for label in labels for prefix in "BI")])

    def __len__(self) -> int:
        return len(self.tags)

    def has_label(self, label: str) -> bool:
        return f"B-{label}" in self.index or f"I-{label}" in self.index

    def encode(self, spans: Iterable[LabelledSpan], length: int) -> np.ndarray:
        """Tags for spans. A label that the set lacks gets -1, which matches no column."""
        tags = np.full(length, self.outside, dtype=np.intp)
        for label, start, end in spans:
            begin, inside = self.index.get(f"B-{label}"), self.index.get(f"I-{label}")
            tags[start:end] = next((i for i in (inside, begin) if i is not None), -1)
            if begin is not None:
                tags[start] = begin
        return tags

    def spans(self, tags: np.ndarray) -> list[LabelledSpan]:
        return spans_from_tags([self.tags[i] for i in tags.tolist()])

    def open_spans(self, probabilities: np.ndarray) -> None:
        """Where a tagger opens a span with I, give that word's I probability to B, in place."""
        best = probabilities.argmax(axis=-1)
        opener = np.full(len(self), -1)
        opener[self._inside] = self._begin
        before = np.pad(best, ((0, 0), (1, 0)), constant_values=self.outside)[:, :-1]
        words = np.nonzero((opener[best] >= 0) & (before != best) & (before != opener[best]))
        inside, begin = (*words, best[words]), (*words, opener[best[words]])
        probabilities[inside], probabilities[begin] = probabilities[begin], probabilities[inside]

    def keep_open(self, probabilities: np.ndarray, word: int, label: str) -> None:
        """The same for a word that once opened a span, where its I may no longer be the best."""
        tags = [self.index.get(f"{prefix}-{label}", -1) for prefix in "BI"]
        follows = word > 0 and probabilities[word - 1].argmax() in tags
        if min(tags) >= 0 and not follows:
            probabilities[word, tags] = sorted(probabilities[word, tags], reverse=True)

    def decode(
        self,
        probabilities: np.ndarray,
        lengths: np.ndarray,
        *,
        once: Sequence[str] = (),
        search: Search | None = None,
    ) -> np.ndarray:
        """Viterbi: I-X may only follow B-X or I-X.

        probabilities: (n_sequences, n_words, n_tags), padded
        lengths: (n_sequences,)
        once: labels that may have only one span in a sequence
        search: finds the best paths, in place of Viterbi
        RETURNS: (n_sequences, n_words); O past each length.
        """
        padding = np.arange(probabilities.shape[1]) >= lengths[:, None]
        single = np.array([self.index[f"B-{label}"] for label in once], dtype=np.intp)
        if search is not None:
            return self._without_repeats(self._scores(probabilities, padding), single, search)
        tags = probabilities.argmax(axis=-1)
        tags[padding] = self.outside
        # Where the best tag of each word already makes a valid path, it is the best path.
        opener = np.full(len(self), -1)
        opener[self._inside] = self._begin
        before = np.pad(tags, ((0, 0), (1, 0)), constant_values=self.outside)[:, :-1]
        broken = ((opener[tags] >= 0) & (before != tags) & (before != opener[tags])).any(axis=1)
        broken |= ((tags[..., None] == single).sum(axis=1) > 1).any(axis=1)
        if broken.any():
            scores = self._scores(probabilities[broken], padding[broken])
            tags[broken] = self._without_repeats(scores, single, lambda s, _: self._viterbi(s))
        return tags

    def _scores(self, probabilities: np.ndarray, padding: np.ndarray) -> np.ndarray:
        """Log probabilities, under which padding can only be O."""
        scores = np.maximum(probabilities, 1e-30)
        np.log(scores, out=scores)
        scores[padding] = np.where(np.arange(len(self)) == self.outside, 0, -np.inf)
        return scores

    def _without_repeats(
        self, scores: np.ndarray, single: np.ndarray, search: Search
    ) -> np.ndarray:
        """Mend one repeated label at a time: let it open at each of its places; keep the best."""
        paths, steps = search(scores, np.arange(len(scores))), np.arange(scores.shape[1])
        while (repeated := (paths[..., None] == single).sum(axis=1) > 1).any():
            rows = np.flatnonzero(repeated.any(axis=1))
            begins = single[repeated[rows].argmax(axis=1)]
            opens = paths[rows] == begins[:, None]
            owner, place = np.nonzero(opens & (opens.cumsum(axis=1) <= _MAX_PLACES))
            trials, each = scores[rows[owner]], np.arange(len(owner))
            kept = trials[each, place, begins[owner]]
            trials[each, :, begins[owner]] = -np.inf
            trials[each, place, begins[owner]] = kept
            trial_paths = search(trials, rows[owner])
            totals = trials[each[:, None], steps, trial_paths].sum(axis=1, dtype=np.float64)
            for k, row in enumerate(rows):
                best = np.where(owner == k, totals, -np.inf).argmax()
                scores[row], paths[row] = trials[best], trial_paths[best]
        return paths

    def _viterbi(self, scores: np.ndarray) -> np.ndarray:
        n_sequences, n_words, _ = scores.shape
        inside, begin = self._inside, self._begin
        back = np.zeros(scores.shape, dtype=np.int16)
        best = scores[:, 0].astype(np.float64)
        best[:, inside] = -np.inf
        for t in range(1, n_words):
            back[:, t] = best.argmax(axis=1)[:, None]
            back[:, t, inside] = np.where(best[:, inside] > best[:, begin], inside, begin)
            best = np.take_along_axis(best, back[:, t], axis=1) + scores[:, t]
        path = np.zeros((n_sequences, n_words), dtype=np.intp)
        path[:, -1] = best.argmax(axis=1)
        for t in range(n_words - 1, 0, -1):
            path[:, t - 1] = back[np.arange(n_sequences), t, path[:, t]]
        return path


def spans_from_tags(tags: Sequence[str]) -> list[LabelledSpan]:
    """An I tag that continues nothing opens a span."""
    spans: list[LabelledSpan] = []
    for i, tag in enumerate(tags):
        if tag == "O":
            continue
        if tag[0] == "I" and spans and spans[-1][0] == tag[2:] and spans[-1][2] == i:
            spans[-1] = (tag[2:], spans[-1][1], i + 1)
        else:
            spans.append((tag[2:], i, i + 1))
    return spans
