"""Trap control: budgets that follow yield. docs/traps.md has the method."""
