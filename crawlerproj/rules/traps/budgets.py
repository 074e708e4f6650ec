"""Each template has four accounts, which fruit fills and waste drains.

URLs are told apart by whether their parent is fruitful ("near") and has their own template.
"""

from collections.abc import Iterator, Mapping

from crawlerproj.rules.traps.state import POOL, State, Template

PAGE_CREDIT = 10
_MOST_CREDIT = 300
_NEAR, _INBRED = 1, 2
_FEWEST_SAMPLES, _MOST_SAMPLES, _SAMPLED_SHARE = 16, 64, 0.02
_SAMPLES_A_PREFIX = 256


def account_of(template: Template, *, near: bool, inbred: bool) -> int:
    return template.id * 4 + _NEAR * near + _INBRED * inbred


def is_near(account: int) -> bool:
    return bool(account & _NEAR)


class BranchBudgets:
    def __init__(self, state: State, patience: int | None) -> None:
        self._state, self._patience = state, patience

    def template(self, account: int) -> Template | None:
        """None for one that a kill has made us forget."""
        return self._state.templates.get(account // 4)

    def has_budget(self, account: int) -> bool:
        template = self.template(account)
        if template is None or self._patience is None:
            return True
        balance = template.balances[account % 4]
        on_trust = is_near(account) or self._state.prefixes[template.prefix].pool > 0
        return balance > 0 or (on_trust and balance > -self._patience)

    def credit(self, account: int) -> int:
        """How many fruitless pages a solvent account can pay for."""
        template = self.template(account)
        if template is None or self._patience is None:
            return _MOST_CREDIT
        return template.balances[account % 4] + self._patience

    def pay(self, account: int, amount: int) -> None:
        if template := self.template(account):
            balance = template.balances[account % 4] + amount
            template.balances[account % 4] = min(max(balance, -(self._patience or 0)), _MOST_CREDIT)
            prefix = self._state.prefixes[template.prefix]
            prefix.pool = min(max(prefix.pool + amount, 0), POOL)

    def reward(self, account: int, *, was_sample: bool) -> None:
        self.pay(account, PAGE_CREDIT)
        if template := self.template(account):
            template.dry = 0
            if was_sample:
                template.samples[account % 4] = self._state.prefixes[template.prefix].samples = 0

    def samples(self, parked: Mapping[int, int]) -> Iterator[tuple[int, int]]:
        """Each account that may try one more of its `parked` URLs, and how many it has tried."""
        for account in sorted(parked, key=lambda account: not is_near(account)):
            template = self.template(account)
            if template is None:
                continue
            prefix, taken = self._state.prefixes[template.prefix], template.samples[account % 4]
            quota = min(_FEWEST_SAMPLES + _SAMPLED_SHARE * parked[account], _MOST_SAMPLES)
            if taken < quota and prefix.samples < _SAMPLES_A_PREFIX:
                template.samples[account % 4] += 1
                prefix.samples += 1
                yield account, taken
