"""The budgets of URL templates, which productive pages fill and wasted requests drain.

A template has four. A URL's budget depends on whether its parent is productive ("near"), and on
whether its parent has the same template. The ledger keeps a budget's id as `account`.
"""

from collections.abc import Iterator, Mapping

from crawlerproj.rules.traps.state import POOL, State, Template

PAGE_CREDIT = 10
_MOST_CREDIT = 300
_NEAR, _SAME_TEMPLATE = 1, 2
_FEWEST_SAMPLES, _MOST_SAMPLES, _SAMPLED_SHARE = 16, 64, 0.02
_SAMPLES_A_PREFIX = 256


def budget_id_of(template: Template, *, near: bool, same_template: bool) -> int:
    return template.id * 4 + _NEAR * near + _SAME_TEMPLATE * same_template


def is_near(budget_id: int) -> bool:
    return bool(budget_id & _NEAR)


class BranchBudgets:
    """Keeps every template's balances, and decides which may still pay for a request."""

    def __init__(self, state: State, patience: int | None) -> None:
        self._state, self._patience = state, patience

    def template(self, budget_id: int) -> Template | None:
        """The template that owns a budget, or None if that was lost in a kill."""
        return self._state.templates.get(budget_id // 4)

    def has_budget(self, budget_id: int) -> bool:
        template = self.template(budget_id)
        if template is None or self._patience is None:
            return True
        balance = template.balances[budget_id % 4]
        on_trust = is_near(budget_id) or self._state.prefixes[template.prefix].pool > 0
        return balance > 0 or (on_trust and balance > -self._patience)

    def credit(self, budget_id: int) -> int:
        """How many more unproductive pages a budget can pay for."""
        template = self.template(budget_id)
        if template is None or self._patience is None:
            return _MOST_CREDIT
        return template.balances[budget_id % 4] + self._patience

    def pay(self, budget_id: int, amount: int) -> None:
        if template := self.template(budget_id):
            balance = template.balances[budget_id % 4] + amount
            template.balances[budget_id % 4] = min(
                max(balance, -(self._patience or 0)), _MOST_CREDIT
            )
            prefix = self._state.prefixes[template.prefix]
            prefix.pool = min(max(prefix.pool + amount, 0), POOL)

    def reward(self, budget_id: int, *, was_sample: bool) -> None:
        self.pay(budget_id, PAGE_CREDIT)
        if template := self.template(budget_id):
            template.unproductive_streak = 0
            if was_sample:
                template.samples[budget_id % 4] = self._state.prefixes[template.prefix].samples = 0

    def samples(self, parked: Mapping[int, int]) -> Iterator[tuple[int, int]]:
        """Yields each budget that may try one more of its `parked` URLs, and its samples so far."""
        for budget_id in sorted(parked, key=lambda budget_id: not is_near(budget_id)):
            template = self.template(budget_id)
            if template is None:
                continue
            prefix, taken = self._state.prefixes[template.prefix], template.samples[budget_id % 4]
            quota = min(_FEWEST_SAMPLES + _SAMPLED_SHARE * parked[budget_id], _MOST_SAMPLES)
            if taken < quota and prefix.samples < _SAMPLES_A_PREFIX:
                template.samples[budget_id % 4] += 1
                prefix.samples += 1
                yield budget_id, taken
