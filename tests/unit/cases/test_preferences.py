"""Reported against other tools: operation preferences dropped or garbled."""

import pytest
from support.scenes import (
    NAME,
    NEW,
    R1,
    R2,
    R3,
    A,
    B,
    C,
    deleted,
    grid,
    in_accounts,
    places,
    self_managed,
    sent,
    warned,
)


@pytest.mark.parametrize(("unit", "tolerance", "concurrency"), [("Count", 2, 3), ("Percentage", 20, 50)])
def test_all_seven_arrive_as_given_on_create_update_and_delete(aws, unit, tolerance, concurrency):
    self_managed(aws)
    preferences = {
        f"failure_tolerance_{unit.lower()}": tolerance,
        f"max_concurrent_{unit.lower()}": concurrency,
        "region_concurrency_type": "SEQUENTIAL",
        "region_order": [R1, R3, R2],
        "concurrency_mode": "SOFT_FAILURE_TOLERANCE",
    }
    shared, targets = {"name": NAME, "operation_preferences": preferences}, in_accounts(A, B, regions=[R2, R1, R3])

    results = {
        "CreateStackInstances": aws.converges(aws.instances, **shared, **targets),
        "UpdateStackSet": aws.converges(aws.stack_set, **shared, template_body=NEW),
        "UpdateStackInstances": aws.converges(aws.instances, **shared, **targets, parameter_overrides={"P": "x"}),
        "DeleteStackInstances": aws.converges(aws.instances, **shared, **targets, state="absent"),
    }

    for action, result in results.items():
        assert sent(result, action)["OperationPreferences"] == {
            f"FailureTolerance{unit}": tolerance,
            f"MaxConcurrent{unit}": concurrency,
            "RegionConcurrencyType": "SEQUENTIAL",
            "RegionOrder": [R1, R3, R2],
            "ConcurrencyMode": "SOFT_FAILURE_TOLERANCE",
        }
    assert deleted(aws) == grid([A, B], [R1, R2, R3])


def test_zero_counts_beside_percentages_send_only_the_percentages(aws):
    self_managed(aws)
    preferences = {
        "failure_tolerance_count": 0,
        "failure_tolerance_percentage": 10,
        "max_concurrent_count": 0,
        "max_concurrent_percentage": 100,
        "region_order": [],
    }
    result = aws.converges(aws.instances, name=NAME, operation_preferences=preferences, **in_accounts(A))
    assert sent(result, "CreateStackInstances")["OperationPreferences"] == {
        "FailureTolerancePercentage": 10,
        "MaxConcurrentPercentage": 100,
    }
    assert places(aws) == {(A, R1)}


def test_a_tolerance_of_zero_is_sent_with_a_warning_that_strict_mode_runs_one_at_a_time(aws):
    self_managed(aws)
    preferences = {"failure_tolerance_percentage": 0, "max_concurrent_percentage": 100}
    result = aws.converges(aws.instances, name=NAME, operation_preferences=preferences, **in_accounts(A, B, C))
    assert sent(result, "CreateStackInstances")["OperationPreferences"] == {
        "FailureTolerancePercentage": 0,
        "MaxConcurrentPercentage": 100,
    }
    assert warned(result, "at a time", "SOFT_FAILURE_TOLERANCE")
    assert places(aws) == grid([A, B, C])
