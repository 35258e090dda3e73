"""What a survey has found: supports, intervals, frequent itemsets and the weighted sample."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from learners.rules import Condition, Rule, Term, describe, vocabulary_of
from learners.rules.conditions import Mask
from learners.tables.errors import quoted
from learners.tables.limits import check_size
from mining.deep_web.allocation import Method, visit_chances
from mining.deep_web.attributes import Outputs, quartile_ranges
from mining.deep_web.errors import SurveyError
from mining.deep_web.form import Query, condition_of
from mining.deep_web.impurity import Tally, tilts
from mining.deep_web.network import Network, Supports, direct_supports
from mining.deep_web.sample import Sample, as_text
from mining.itemsets import TooManyItemsets, frequent_itemsets

WEIGHT_COLUMN = "sampling weight"
MAX_CANDIDATES = 300_000
_CANDIDATE_MARGIN = 0.8  # the weighted sample proposes itemsets, and the network's support may be a little higher
_BATCH_FLAGS = 1_000_000


class Itemset(NamedTuple):
    rule: Rule
    support: float
    low: float
    high: float
    biased: bool  # it rests on cells of which only the top results were seen


class BiasedCell(NamedTuple):
    query: Query
    rule: Rule
    records: int
    reach: int  # at most this many of them can be fetched


class Estimate:
    """Supports are shares of `population`, the records that some cell matches. Intervals are at 95%."""

    def __init__(self, sample: Sample, method: Method, seed: int) -> None:
        self.form, self.method = sample.form, method
        self.population = int(sample.counts.sum())
        self.fetched = sample.spent
        self.count_requests, self.fetch_requests = sample.counted, sample.fetches
        self.requests = self.count_requests + self.fetch_requests
        if not sample.records:
            raise SurveyError(
                f"The source counts {self.population:,} records but has returned none."
                if self.population
                else "The source has no record with any of the inputs' values."
            )
        self._records, self._cells, self._runs = list(sample.records), np.array(sample.cells), np.array(sample.runs)
        self._counts, self._sizes, self._reach = sample.counts, sample.sizes.copy(), sample.reach()
        waiting = (self._sizes == 0) & (self._reach > 0)
        self._chances = visit_chances(method, self._counts, self._sizes, waiting, seed)
        # Without offsets, a cell that is not yet visited will give its first records too.
        self._biased = (self._sizes if sample.takes_offset is False else self._reach) < self._counts
        self._adaptive = method == Method.ACT and sample.takes_offset is not False
        self._outputs = Outputs(self.form, self._records)
        self._masks: dict[Condition, Mask] = {}

    def support(self, itemset: Query | Rule) -> float:
        return self.measure([itemset])[0].support

    def interval(self, itemset: Query | Rule) -> tuple[float, float]:
        [found] = self.measure([itemset])
        return found.low, found.high

    def measure(self, itemsets: Iterable[Query | Rule]) -> list[Itemset]:
        """Estimate many itemsets at once. Each is a rule, or maps attributes to a value, an Interval or None."""
        rules = [self._rule(itemset) for itemset in itemsets]
        by_domain: dict[frozenset[Condition], list[int]] = defaultdict(list)
        for at, rule in enumerate(rules):
            by_domain[frozenset(c for c in rule.conditions if c.column in self.form.inputs)].append(at)
        found: dict[int, Itemset] = {}
        step = max(1, _BATCH_FLAGS // len(self._cells))
        for inputs, members in by_domain.items():
            for batch in (members[start : start + step] for start in range(0, len(members), step)):
                found.update(zip(batch, self._measure_within(inputs, [rules[at] for at in batch]), strict=True))
        return [found[at] for at in range(len(rules))]

    def frequent_itemsets(self, min_support: float = 0.1, max_length: int | None = None) -> list[Itemset]:
        """Return the itemsets, of inputs and outputs alike, whose estimate reaches `min_support`, commonest first."""
        if not 0 < min_support <= 1:
            raise SurveyError("The support must be above 0 and at most 1.")
        # Cells without a sampled record take part with their inputs alone.
        absent = np.flatnonzero((self._sizes == 0) & (self._counts > 0))
        cells, weights = np.append(self._cells, absent), np.append(self.weights, self._counts[absent])
        least = _CANDIDATE_MARGIN * min_support * self.population
        items, columns = [], []
        for item in self.items:
            mask = self._mask(item)
            column = mask[cells] if item.column in self.form.inputs else np.pad(mask, (0, len(absent)))
            if weights @ column >= least:
                items.append(item)
                columns.append(column)
        held = np.array(columns, bool).reshape(len(items), len(cells)).T
        try:
            candidates = frequent_itemsets(
                held, least / weights.sum(), weights=weights, max_length=max_length, limit=MAX_CANDIDATES
            )
        except TooManyItemsets as error:
            raise SurveyError(str(error)) from None
        measured = self.measure(Rule(tuple(items[at] for at in candidate)) for candidate in candidates)
        frequent = (itemset for itemset in measured if itemset.support >= min_support - 1e-12)
        return sorted(frequent, key=lambda itemset: (-round(itemset.support, 12), len(itemset.rule.conditions)))

    @cached_property
    def items(self) -> list[Condition]:
        """Every attribute's values or bins."""
        items: list[Condition] = []
        for axis, field in enumerate(self.form.inputs.values()):
            mass = np.bincount(self.form.positions[:, axis], self._counts)
            ranges = [] if field.is_binned else quartile_ranges(field.name, field.series, mass)
            items += ranges or field.conditions
        return items + [item for name in self.form.outputs for item in self._outputs.items(name, self.weights)]

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """How many of the source's records each sampled record stands for. They add up to `population`."""
        cells = self._cells
        shares = self._tilts * self._counts[cells] / (self._sizes[cells] * self._chances[cells])
        shares = np.ones(len(cells)) if self.method == Method.DIR else shares
        return shares * self.population / shares.sum()

    @cached_property
    def margin(self) -> float:
        """Half of the widest interval of any one value of an output."""
        measured = self.measure(Rule((item,)) for item in self.items if item.column in self.form.outputs)
        return max(itemset.high - itemset.low for itemset in measured) / 2

    @cached_property
    def sample(self) -> pd.DataFrame:
        """The fetched records as text, with any input that they lack. The last column holds the weights."""
        frame = self.sample_table.to_pandas()
        frame[frame.columns[-1]] = self.weights
        return frame

    @cached_property
    def sample_table(self) -> pa.Table:
        """The sample with its weights as text too, ready to be written to a file."""
        names = dict.fromkeys(name for record in self._records for name in record)
        check_size(rows=len(self._records), columns=len(names))
        cells = {name: [record.get(name, "") for record in self._records] for name in names}
        for axis, field in enumerate(self.form.inputs.values()):
            if field.name not in cells:
                cells[field.name] = [as_text(field.values[at]) for at in self.form.positions[self._cells, axis]]
        return self.with_weights(pa.table(cells))

    def with_weights(self, records: pa.Table) -> pa.Table:
        """Add the weights to a table of the sampled records, under a name that it doesn't have yet."""
        name = WEIGHT_COLUMN
        while name in records.column_names:
            name = f"survey {name}"
        return records.append_column(name, pa.array([f"{weight:.6f}" for weight in self.weights]))

    @cached_property
    def biased_cells(self) -> list[BiasedCell]:
        """The cells of which the source shows only the top results, largest first."""
        cells = sorted(np.flatnonzero(self._biased).tolist(), key=lambda cell: -self._counts[cell])
        return [
            BiasedCell(self.form.query(cell), self.form.rule(cell), int(self._counts[cell]), int(self._reach[cell]))
            for cell in cells
        ]

    @property
    def bias_warning(self) -> str:
        """A sentence on the biased cells, or none."""
        if not self._biased.any():
            return ""
        return (
            f"The estimates are biased: the source shows only its top results for {self._biased.sum():,} of "
            f"{np.count_nonzero(self._counts):,} searches, which hold "
            f"{self._counts[self._biased].sum() / self.population:.0%} of the records. "
            "The intervals don't allow for that."
        )

    def describe(self, rule: Rule) -> str:
        return describe(rule, self.vocabulary)

    @cached_property
    def vocabulary(self) -> dict[str, Term]:
        terms = vocabulary_of(self._outputs.frame)
        for name, field in self.form.inputs.items():
            terms |= vocabulary_of(field.series.to_frame(name))
        return terms

    def _rule(self, itemset: Query | Rule) -> Rule:
        for name in itemset.columns if isinstance(itemset, Rule) else itemset:
            if name not in self.form.inputs and name not in self.form.outputs:
                raise SurveyError(f"{quoted(str(name))} is neither an input nor an output of this survey.")
        if isinstance(itemset, Rule):
            return itemset
        readers = dict.fromkeys(self.form.outputs, self._outputs.condition)
        return Rule(tuple(readers.get(name, condition_of)(name, value) for name, value in itemset.items()))

    def _mask(self, condition: Condition) -> Mask:
        """Return the cells that meet a condition on an input, or the sampled records that meet one on an output."""
        if (mask := self._masks.get(condition)) is None:
            is_input = condition.column in self.form.inputs
            mask = self.form.cells_meeting(condition) if is_input else Rule((condition,)).matches(self._outputs.frame)
            self._masks[condition] = mask
        return mask

    def _meeting_all(self, conditions: Iterable[Condition], length: int) -> Mask:
        mask = np.ones(length, bool)
        for condition in conditions:
            mask &= self._mask(condition)
        return mask

    def _measure_within(self, inputs: frozenset[Condition], rules: Sequence[Rule]) -> list[Itemset]:
        domain = self._meeting_all(inputs, self.form.size)
        outputs = [[c for c in rule.conditions if c.column not in self.form.inputs] for rule in rules]
        held = np.array([self._meeting_all(conditions, len(self._cells)) for conditions in outputs]).T
        sampled = np.array([bool(conditions) or self.method == Method.DIR for conditions in outputs])
        figures = np.where(sampled, self._supports(domain, held), self._counts[domain].sum() / self.population)
        biased = sampled & self._biased[domain].any()
        return [Itemset(*row) for row in zip(rules, *figures.tolist(), biased.tolist(), strict=True)]

    def _supports(self, domain: Mask, held: Mask) -> Supports:
        if self.method == Method.DIR:
            return direct_supports(held & domain[self._cells, None], self.population)
        return self._network.supports(domain, held)

    @cached_property
    def _network(self) -> Network:
        records = self._cells, self._runs, self._tilts
        strength = min(tally.strength for tally in self._tallies)
        return Network(self.form.positions, self._counts, self._chances, *records, strength)

    @cached_property
    def _tallies(self) -> list[Tally]:
        return self._outputs.tallies(self._cells, self._counts)

    @cached_property
    def _tilts(self) -> NDArray[np.float64]:
        if not self._adaptive:
            return np.ones(len(self._cells))
        return tilts(self._tallies, np.flatnonzero(self._sizes), self.form.positions, self._counts)
