"""Runs a seeded state machine whose steps are real commands."""

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test


def run_seeded(number, make, *, examples, steps):
    run_state_machine_as_test(
        seed(number)(make),
        settings=settings(
            max_examples=examples,
            stateful_step_count=steps,
            deadline=None,
            database=None,
            phases=[Phase.generate],  # Shrinking over real clones would take hours.
            suppress_health_check=list(HealthCheck),
        ),
    )
