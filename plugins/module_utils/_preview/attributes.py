"""What Ref and Fn::GetAtt give for a resource, before an update and after it."""

from __future__ import annotations

from .._model.preview import Action, Change
from .._template.resources import Resource
from .._template.values import Symbol, Text, Value, digest, is_volatile

# An update in place leaves an attribute with such a name alone. Any other, such as a version number, may move.
_LASTING_ENDINGS = ("Arn", "ARN", "Id", "Name", "Url")
_MOVING = ("StreamArn", "PublicDnsName", "LatestRevisionArn", "VersionId")


def attribute_of(logical_id: str, attribute: str, resource: Resource, change: Change | None = None) -> Value:
    """`attribute` is empty for a Ref. `change` is what the update does to the resource."""
    name = f"{logical_id}.{attribute}" if attribute else logical_id
    label = f"${{{name}}}"
    identity = {"": "Ref", "Arn": "Arn"}.get(attribute, "")
    action = change.action if change else None
    if action is Action.REPLACE:
        return Symbol(f"the new {name}", label, identity=identity)
    if action in (Action.MAYBE_REPLACE, Action.UNKNOWN):
        return Symbol(f"perhaps a new {name}", label)
    given = resource.properties.get(attribute)
    if isinstance(given, (str, Symbol, Text)):
        return given
    if given is not None:
        return Symbol(digest((name, given)), label, is_volatile(given))
    lasting = not attribute or (attribute.endswith(_LASTING_ENDINGS) and not attribute.endswith(_MOVING))
    if not lasting and change and not resource.attributes.keys() >= set(change.properties):
        return Symbol(f"the updated {name}", label)
    return Symbol(name, label, identity=identity)
