"""Each function comes to the value that CloudFormation gives it, or stays in doubt."""

import json

import pytest
from support.previews import outcome, parameters, queue, ref, stack, topic, verdicts

SECTIONS = {
    "Parameters": {
        "Name": {"Type": "String", "Default": "web"},
        "Zones": {"Type": "CommaDelimitedList", "Default": "a, b"},
    },
    "Mappings": {"Sizes": {"web": {"Small": 1}}},
    "Conditions": {
        "Yes": {"Fn::Equals": [ref("Name"), "web"]},
        "No": {"Fn::Not": [{"Condition": "Yes"}]},
        "Open": {"Fn::Equals": [ref("AWS::StackName"), "x"]},
        "Both": {"Fn::And": [{"Condition": "Open"}, {"Condition": "No"}]},
        "Either": {"Fn::Or": [{"Condition": "Open"}, {"Condition": "Yes"}]},
    },
}


def renaming(old, new, **options):
    return verdicts(*(stack(SECTIONS, R=queue(QueueName=name)) for name in (old, new)), **options).get("R")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ({"Fn::Base64": "ab"}, "YWI="),
        ({"Fn::Select": [1, {"Fn::Cidr": ["10.0.0.0/16", 2, 8]}]}, "10.0.1.0/24"),
        ({"Fn::FindInMap": ["Sizes", ref("Name"), "Small"]}, "1"),
        ({"Fn::FindInMap": ["Sizes", "other", "Small", {"DefaultValue": "2"}]}, "2"),
        ({"Fn::Join": ["+", ref("Zones")]}, "a+b"),
        ({"Fn::Join": ["+", ["a", ref("AWS::NoValue"), "b"]]}, "a+b"),
        ({"Fn::Select": ["1", {"Fn::Split": ["/", "a/b"]}]}, "b"),
        ({"Fn::Length": ref("Zones")}, "2"),
        ({"Fn::Sub": ["${Name}-${!Kept}-${own}", {"own": ref("AWS::Region")}]}, "web-${Kept}-us-east-1"),
        ({"Fn::Sub": "${AWS::Partition}.${AWS::URLSuffix}"}, "aws.amazonaws.com"),
        ({"Fn::If": ["No", "a", "b"]}, "b"),
        ({"Fn::If": ["Both", "a", "b"]}, "b"),
        ({"Fn::If": ["Either", "a", "b"]}, "a"),
        ({"Fn::If": ["Open", "a", "a"]}, "a"),
    ],
)
def test_a_function_equals_its_value_and_no_other(expression, value):
    assert (renaming(expression, value), renaming(expression, value + "x")) == (None, "replace")


def test_the_partition_follows_the_region():
    assert renaming(ref("AWS::Partition"), "aws-cn", region="cn-north-1") is None


@pytest.mark.parametrize(
    "unknown",
    [
        {"Fn::ImportValue": "x"},
        {"Fn::Select": [0, {"Fn::GetAZs": ""}]},
        {"Fn::If": ["Open", "a", "b"]},
        ref("AWS::StackId"),
        "{{resolve:secretsmanager:x}}",
    ],
)
def test_what_only_aws_knows_equals_itself_and_may_equal_anything(unknown):
    assert (renaming(unknown, unknown), renaming(unknown, "a")) == (None, "maybe_replace")


def test_a_forgotten_sub_is_not_the_account():
    assert renaming("${AWS::AccountId}", {"Fn::Sub": "${AWS::AccountId}"}) == "replace"


def test_the_known_part_of_a_text_can_settle_it():
    assert renaming({"Fn::Sub": "a-${AWS::StackName}"}, {"Fn::Sub": "b-${AWS::StackName}"}) == "replace"


def test_the_short_forms_of_yaml_are_the_long_ones():
    short = "Resources:\n  T: {Type: AWS::SNS::Topic}\n  R:\n    Type: AWS::SQS::Queue\n    Properties:\n"
    short += "      QueueName: !Join ['', [!GetAtt T.TopicName, !Sub '${T}', !Ref T]]\n      FifoQueue: True\n"
    name = {"Fn::Sub": ["${T.TopicName}${T}${t}", {"t": ref("T")}]}
    assert verdicts(short, stack(T=topic(), R=queue(QueueName=name, FifoQueue="true"))) == {}


@pytest.mark.parametrize(
    "broken", [{"Fn::Novel": "x"}, ref("Missing"), ref("R"), {"Fn::If": ["Missing", 1, 2]}, {"Fn::Join": "x"}]
)
def test_what_cannot_be_followed_is_unknown(broken):
    assert renaming("a", broken) == "unknown"


@pytest.mark.parametrize("text", ["", "{", "Resources: [R]", "Resources: {<<: {R: {Type: x}}}"])
def test_an_unreadable_template_makes_the_whole_stack_unknown(text):
    assert verdicts(stack(R=queue()), text) == verdicts(text, stack(R=queue())) == {"*": "unknown"}


def test_a_loop_is_written_out():
    def looped(*names):
        loop = ["N", list(names), {"Queue${N}": queue(QueueName={"Fn::Sub": "q-${N}"})}]
        return json.dumps({"Transform": "AWS::LanguageExtensions", "Resources": {"Fn::ForEach::Queues": loop}})

    assert verdicts(looped("A", "B"), looped("B", "C")) == {"QueueA": "delete", "QueueC": "add"}


def test_a_replacement_runs_down_a_chain_of_500():
    chain = {f"R{index}": queue(QueueName=ref(f"R{index + 1}")) for index in range(499)}
    found = verdicts(*(stack(**chain, R499=queue(QueueName=name)) for name in "ab"))
    assert (len(found), set(found.values())) == (500, {"replace"})


def test_texts_that_double_at_every_step_do_not_grow():
    doubling = {
        f"R{index}": topic(DisplayName={"Fn::Sub": f"${{R{index + 1}.DisplayName}}" * 2}) for index in range(80)
    }
    found = verdicts(*(stack(**doubling, R80=topic(DisplayName=name)) for name in "ab"))
    assert (len(found), set(found.values())) == (81, {"modify"})


def test_circular_conditions_are_unknown():
    circle = {"Conditions": {"One": {"Condition": "Two"}, "Two": {"Fn::Not": [{"Condition": "One"}]}}}
    assert verdicts(stack(R=queue()), stack(circle, R=queue({"Condition": "One"}))) == {"R": "unknown"}


def test_a_policy_that_a_parameter_chooses_is_evaluated():
    old = stack(parameters(Policy="Retain"), R=queue({"DeletionPolicy": ref("Policy")}))
    policies = [outcome(old, stack(), {"Policy": value}).changes[0].policy for value in ("Retain", "Delete")]
    assert policies == ["Retain", "Delete"]
