"""What an operation does to a set, and to each of its instances."""

from __future__ import annotations

from copy import copy

from . import failures, stack_runs
from .records import Definition, DriftFinding, Instance, Key, Mishap, Operation, Outcome, Run, Stack, StackSet
from .regions import partition_of
from .state import State

_PENDING, _RUNNING, _SUCCEEDED = Outcome("PENDING"), Outcome("RUNNING"), Outcome("SUCCEEDED")


def store_definition(stack_set: StackSet, operation: Operation, definition: Definition) -> None:
    """A new template or parameters put every instance behind, targeted or not."""
    if definition.revision != stack_set.definition.revision:
        for key, instance in stack_set.instances.items():
            if instance.status != "INOPERABLE":
                operation.before[key] = copy(instance)
                instance.mark("OUTDATED", "PENDING")
    stack_set.definition = definition


def _refusal(instance: Instance) -> str | None:
    stack = instance.stack
    if stack is None or stack.takes_updates:
        return None
    return f"Stack:{stack.id} is in {stack.status} state and can not be updated."


class Deployment:
    """One operation's effects. The rollout decides when each of them happens."""

    def __init__(self, state: State, stack_set: StackSet, operation: Operation) -> None:
        self.state = state
        self.stack_set = stack_set
        self.operation = operation
        self.definition = operation.definition = operation.definition or stack_set.definition
        self.targets: dict[Key, str] = {}

    def prepare(self) -> list[Key]:
        """Make the changes that come with the operation's start; return the instances to visit."""
        operation, stack_set = self.operation, self.stack_set
        if operation.kind == "update_set" and self.state.switches["queued_definition_visible"] == "at_start":
            store_definition(stack_set, operation, self.definition)
        if operation.kind in ("create", "import"):
            for target in ((unit, region) for unit in operation.units for region in operation.regions):
                stack_set.targets[target] = operation.filtered and stack_set.targets.get(target, True)
        named = operation.targets
        if named is None:
            named = {key: stack_set.instances[key].target for key in stack_set.sorted_keys()}
        self.targets = operation.targets = {key: unit for key, unit in named.items() if self._takes_part(key)}
        operation.account_count = len({account for account, _ in self.targets})
        records_at_start = self.state.switches["instance_records"] == "at_start"
        for key in self.targets:
            operation.record(key, _PENDING)
            operation.before.setdefault(key, copy(stack_set.instances.get(key)))
            if operation.kind != "drift" and (records_at_start or key in stack_set.instances):
                self._enlist(key)
        return list(self.targets)

    def begin(self, key: Key) -> None:
        self.operation.record(key, _RUNNING)
        if self.operation.kind != "drift":
            instance = self.stack_set.instances.get(key) or self._enlist(key)
            if instance.status != "INOPERABLE":
                instance.mark("OUTDATED", "RUNNING", "User initiated operation")
            return
        checked = self.stack_set.instances[key]
        if checked.status == "CURRENT" or self.state.switches["drift_last_operation"] == "every_instance":
            checked.last_operation_id = self.operation.id

    def cancel(self, key: Key, reason: str) -> None:
        self.operation.record(key, Outcome("CANCELLED", reason))
        instance = self.stack_set.instances.get(key)
        if instance and instance.status != "INOPERABLE" and self.operation.kind != "drift":
            instance.mark("OUTDATED", "CANCELLED", reason)

    def complete(self, key: Key) -> Outcome:
        instance, kind = self.stack_set.instances[key], self.operation.kind
        if kind == "delete" and self.operation.request["RetainStacks"]:
            outcome = self._release(instance, retain=True)
        elif self.state.organization.is_suspended(instance.account):
            outcome = self._skip(instance)
        else:
            work = {"delete": self._delete, "drift": self._detect_drift, "import": self._import}.get(kind, self._deploy)
            outcome = work(instance)
        self.operation.record(key, outcome)
        return outcome

    def conclude(self) -> None:
        """A delete that emptied an OU target removes the target too."""
        operation, units = self.operation, self.state.organization.units
        if operation.kind != "delete" or not operation.units:
            return
        if operation.filtered and self.state.switches["filtered_delete_target"] == "kept":
            return
        occupied = {(instance.target, instance.region) for instance in self.stack_set.instances.values()}
        for unit, region in self.stack_set.targets.keys() - occupied:
            if region in operation.regions and not set(operation.units).isdisjoint(units[unit].lineage):
                del self.stack_set.targets[unit, region]

    def _takes_part(self, key: Key) -> bool:
        instance, kind = self.stack_set.instances.get(key), self.operation.kind
        if instance is None:
            return kind in ("create", "import")
        if kind == "drift":
            return instance.stack is not None and not (instance.stack.rolled_back or instance.stack.is_gone)
        if kind == "create" and instance.status == "CURRENT":
            return self.state.switches["create_over_existing"] == "redeploys"
        return kind in ("delete", "import") or instance.status != "INOPERABLE"

    def _enlist(self, key: Key) -> Instance:
        instance = self.stack_set.instances.get(key)
        if instance is None:
            instance = Instance(*key, target="", parent="")
            self.stack_set.add(instance)
        if self.operation.kind in ("create", "import") and self.targets[key]:
            instance.target = self.targets[key]
            instance.parent = (instance.target, *self.state.organization.units_above(key[0]))[-1]
        if "ParameterOverrides" in self.operation.request:
            instance.overrides = self._new_overrides(instance.overrides)
        instance.last_operation_id = self.operation.id
        if instance.status != "INOPERABLE":
            instance.mark("OUTDATED", "PENDING", "User initiated operation")
        return instance

    def _new_overrides(self, previous: dict[str, str]) -> dict[str, str]:
        overrides = {}
        for entry in self.operation.request["ParameterOverrides"]:
            key = entry["ParameterKey"]
            value = previous.get(key) if entry.get("UsePreviousValue") else entry.get("ParameterValue", "")
            if value is not None and key in self.definition.template.parameters:
                overrides[key] = value
        return overrides

    def _account_problem(self, instance: Instance) -> str | Mishap | None:
        return failures.account_problem(self.state, self.stack_set, self.operation, (instance.account, instance.region))

    def _outer_problem(self, instance: Instance) -> str | None:
        """For work that leaves no events on the stack."""
        problem = self._account_problem(instance)
        if not isinstance(problem, Mishap):
            return problem
        resource_type = self.definition.template.resources.get(problem.path[0], "Unknown")
        return failures.CAUSES[problem.cause].format(
            resource=problem.path[0], resource_type=resource_type, message=problem.message
        )

    def _skip(self, instance: Instance) -> Outcome:
        reason = f"Account {instance.account} is suspended"
        if self.operation.kind != "drift" and instance.status != "INOPERABLE":
            instance.mark(str(self.state.switches["suspended_status"]), "SKIPPED_SUSPENDED_ACCOUNT", reason)
        return Outcome("FAILED" if self.state.switches["suspended_counts_as_failure"] else "SKIPPED", reason)

    def _deploy(self, instance: Instance) -> Outcome:
        definition, now = self._definition_for(instance), self.state.now
        overrides = {key: value for key, value in instance.overrides.items() if key in definition.parameters}
        values = {**definition.parameters, **overrides} if overrides else definition.parameters
        if instance.stack and instance.stack.is_gone:
            instance.stack = None
        problem = _refusal(instance) or self._account_problem(instance) or self._template_problem(definition, values)
        if isinstance(problem, Mishap):
            problem = self._fail(instance, definition, values, problem)
        elif problem and instance.stack is None and problem.startswith("ResourceLogicalId:"):
            instance.stack = self._new_stack(instance, definition, values)
        if problem:
            instance.mark("OUTDATED", "FAILED", problem)
            return Outcome("FAILED", problem)
        stack = instance.stack = instance.stack or self._new_stack(instance, definition, values)
        wanted = (definition.template.body, values, definition.tags)
        changed = stack.rolled_back or wanted != (stack.template.body, stack.parameters, stack.tags)
        if stack.rolled_back:
            stack_runs.record(self.state, stack, Run("CREATE_STACK", now, definition.template, "CREATE_COMPLETE"))
        elif changed:
            stack_runs.record(self.state, stack, Run("UPDATE_STACK", now, definition.template, "UPDATE_COMPLETE"))
        stack.template, stack.parameters, stack.tags = definition.template, values, definition.tags
        stack.definition, stack.rolled_back = definition, False
        stack.deployments += 1
        stack.changes += changed
        if definition is self.definition:
            instance.overrides = overrides
        reason = (
            "No updates are to be performed." if self.state.switches["noop_status_reason"] and not changed else None
        )
        instance.mark(self._status_at(definition), "SUCCEEDED", reason)
        return Outcome("SUCCEEDED", reason)

    def _fail(self, instance: Instance, definition: Definition, values: dict[str, str], mishap: Mishap) -> str:
        """Let the stack's creation or update fail, and return what the instance says of it."""
        state, early = self.state, mishap.cause == "validation"
        stack = instance.stack or self._new_stack(instance, definition, values)
        if not stack.rolled_back:
            status = "UPDATE_ROLLBACK_FAILED" if mishap.rollback_fails and not early else "UPDATE_ROLLBACK_COMPLETE"
            run = Run("UPDATE_STACK", state.now, definition.template, status, mishap)
        else:
            kept = state.switches["failed_creation"] == "rolled_back" and not early
            status, stack.fate = ("ROLLBACK_COMPLETE", "managed") if kept else ("DELETE_COMPLETE", "discarded")
            run = Run("CREATE_STACK", state.now, definition.template, status, mishap)
            instance.stack = None if early and state.switches["failed_stack_id"] == "hidden" else stack
        stack_runs.record(state, stack, run)
        return stack_runs.reason_of(stack, run, mishap)

    def _status_at(self, deployed: Definition) -> str:
        return "CURRENT" if deployed.revision == self.stack_set.definition.revision else "OUTDATED"

    def _definition_for(self, instance: Instance) -> Definition:
        own = instance.stack.definition if instance.stack else None
        keeps_own = self.state.switches["update_instances_deploys"] == "own_template"
        return own if own and keeps_own and self.operation.kind == "update_instances" else self.definition

    def _template_problem(self, definition: Definition, values: dict[str, str]) -> str | None:
        if problem := failures.macro_problem(definition):
            self.operation.reason = problem
            return problem
        overridden = [entry["ParameterKey"] for entry in self.operation.request.get("ParameterOverrides", ())]
        return (
            failures.capability_problem(definition)
            or failures.undeclared_problem(definition, overridden)
            or failures.value_problem(definition, values)
        )

    def _new_stack(self, instance: Instance, definition: Definition, values: dict[str, str]) -> Stack:
        account, region, state = instance.account, instance.region, self.state
        name = f"StackSet-{self.stack_set.name}-{state.new_id()}"
        stack_id = f"arn:{partition_of(region)}:cloudformation:{region}:{account}:stack/{name}/{state.new_id()}"
        stack = Stack(stack_id, account, region, definition.template, values, definition.tags, state.now)
        stack.stack_set, stack.rolled_back, stack.status = self.stack_set.name, True, "ROLLBACK_COMPLETE"
        state.stacks[stack_id] = stack
        return stack

    def _delete(self, instance: Instance) -> Outcome:
        problem: str | Mishap | None = None
        stack = instance.stack if instance.stack and not instance.stack.is_gone else None
        if instance.status == "INOPERABLE":
            problem = instance.reason or "The stack instance is INOPERABLE"
        elif stack and stack.protected:
            problem = f"Stack [{stack.id}] cannot be deleted while TerminationProtection is enabled"
        elif stack:
            problem = self._account_problem(instance)
        if stack and isinstance(problem, Mishap):
            run = Run("DELETE_STACK", self.state.now, stack.template, "DELETE_FAILED", problem)
            stack_runs.record(self.state, stack, run)
            problem = stack_runs.reason_of(stack, run, problem)
        if isinstance(problem, str):
            instance.mark("INOPERABLE", "INOPERABLE", problem)
            return Outcome("FAILED", problem)
        return self._release(instance, retain=False)

    def _release(self, instance: Instance, retain: bool) -> Outcome:
        stack = instance.stack
        if stack and not stack.is_gone:
            stack.fate = "retained" if retain else "deleted"
            if not retain:
                stack_runs.record(
                    self.state, stack, Run("DELETE_STACK", self.state.now, stack.template, "DELETE_COMPLETE")
                )
        self.stack_set.remove((instance.account, instance.region))
        return _SUCCEEDED

    def _detect_drift(self, instance: Instance) -> Outcome:
        problem, stack = self._outer_problem(instance), instance.stack
        instance.drift_checked = self.state.now
        if problem or stack is None:
            instance.drift_status = "UNKNOWN"
            return Outcome("FAILED", problem)
        instance.drift_status = "DRIFTED" if stack.differences else "IN_SYNC"
        finding = DriftFinding(stack.id, stack.template.resources, stack.differences, self.state.now)
        self.operation.findings[instance.account, instance.region] = finding
        return _SUCCEEDED

    def _import(self, instance: Instance) -> Outcome:
        stack = self.operation.imports[instance.account, instance.region]
        problem = self._outer_problem(instance)
        if problem is None and stack.template.document != self.definition.template.document:
            problem = f"The template of stack {stack.id} does not match the template of the StackSet"
        if problem:
            instance.mark("INOPERABLE", "FAILED_IMPORT", problem)
            return Outcome("FAILED", problem)
        stack.fate, stack.stack_set, stack.definition = "managed", self.stack_set.name, self.definition
        instance.stack = self.state.stacks[stack.id] = stack
        shared = self.definition.parameters if self.state.switches["imported_overrides"] == "differing" else {}
        instance.overrides = {key: value for key, value in stack.parameters.items() if shared.get(key) != value}
        instance.mark(self._status_at(self.definition), "SUCCEEDED")
        return _SUCCEEDED
