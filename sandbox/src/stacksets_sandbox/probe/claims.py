"""Checks of what docs/assumptions.md lists under "Relied on", as far as two accounts can show it."""

from __future__ import annotations

from collections.abc import Callable

from .lab import Lab, Trial, Unsettled, is_refused, template, values
from .questions import LARGE, MANAGED, SECOND_TEMPLATE, pairs, with_one_behind

Check = Callable[[Lab], bool]
CLAIMS: dict[str, Check] = {}
_ONLY_SMALL = template({"Size": {"Type": "String", "Default": "small", "AllowedValues": ["small"]}})


def claim(text: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        CLAIMS[text] = check
        return check

    return register


def _failed_update(lab: Lab, tolerance: int) -> tuple[Trial, str]:
    """The new template refuses the instance's override."""
    trial = lab.new_set().deploy(lab.accounts[0], ParameterOverrides=LARGE)
    preferences = {"FailureToleranceCount": tolerance}
    operation_id = trial.start("UpdateStackSet", TemplateBody=_ONLY_SMALL, OperationPreferences=preferences)
    status = trial.wait(operation_id)
    if [row["Status"] for row in trial.results(operation_id)] != ["FAILED"]:
        raise Unsettled("The instance has not failed.")
    return trial, status


@claim("An update stores the new definition even when deploying it fails.")
def _failed_update_is_stored(lab: Lab) -> bool:
    return "AllowedValues" in _failed_update(lab, 0)[0].describe()["TemplateBody"]


@claim("An update that gives a template and names some instances marks all the others OUTDATED.")
def _canary(lab: Lab) -> bool:
    trial = with_one_behind(lab)
    return [trial.instance(account)["Status"] for account in lab.accounts] == ["CURRENT", "OUTDATED"]


@claim("An update that changes only auto-deployment or managed execution deploys to no instance.")
def _settings_alone(lab: Lab) -> bool:
    trial = lab.new_set().deploy(lab.accounts[0])
    return not trial.results(trial.run("UpdateStackSet", UsePreviousTemplate=True, **MANAGED))


@claim("One call cannot change both managed execution and the template.")
def _managed_execution_alone(lab: Lab) -> bool:
    trial = lab.new_set()
    return is_refused(
        lambda: trial.update(TemplateBody=SECOND_TEMPLATE, **MANAGED), "ValidationError", "InvalidOperationException"
    )


@claim("An operation ends as SUCCEEDED if its failures stay within the failure tolerance.")
def _tolerance(lab: Lab) -> bool:
    return _failed_update(lab, 1)[1] == "SUCCEEDED"


@claim("An operation gets the id that the caller sends, and sending that id again starts no second operation.")
def _operation_ids(lab: Lab) -> bool:
    trial = lab.new_set().deploy(lab.accounts[0], OperationId="once")
    is_refused(lambda: trial.deploy(lab.accounts[0], OperationId="once"), "OperationIdAlreadyExistsException")
    return [row["OperationId"] for row in trial.listed("ListStackSetOperations")] == ["once"]


@claim("A set's description names exactly the regions in which it has instances.")
def _regions(lab: Lab) -> bool:
    trial = lab.new_set().deploy(Regions=list(lab.regions))
    trial.run("DeleteStackInstances", **trial.where(), RetainStacks=False)
    return bool(trial.describe().get("Regions") == [lab.regions[1]])


@claim("`UpdateStackSet` keeps the overrides of every parameter that its template declares.")
def _overrides_stay(lab: Lab) -> bool:
    trial = lab.new_set().deploy(lab.accounts[0], ParameterOverrides=LARGE)
    trial.update(TemplateBody=SECOND_TEMPLATE, Parameters=values(Size="medium"))
    return pairs(trial.instance(lab.accounts[0]).get("ParameterOverrides")) == {"Size": "large"}


@claim("Creating an instance that exists and has failed tries that instance again.")
def _create_retries(lab: Lab) -> bool:
    trial, _status = _failed_update(lab, 0)
    trial.deploy(lab.accounts[0], ParameterOverrides=values(Size="small"))
    return bool(trial.instance(lab.accounts[0])["Status"] == "CURRENT")


@claim("Deleting an OU's instances without an account filter also removes the OU from the targets.")
def _unfiltered_delete(lab: Lab) -> bool:
    trial = lab.new_set().deploy()
    trial.run("DeleteStackInstances", **trial.where(), RetainStacks=False)
    return not trial.instances() and not trial.describe().get("OrganizationalUnitIds")
