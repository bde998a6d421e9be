---
AWSTemplateFormatVersion: "2010-09-09"
Description: Roles through which stacksets.aws looks at the stacks of stack sets in this account

Parameters:
  TrustedAccounts:
    Type: CommaDelimitedList
    AllowedPattern: "[0-9]{12}"
  ReaderRoleName:
    Type: String
    AllowedPattern: "[A-Za-z0-9_+=,.@-]{1,64}"
  RepairRoleName:
    Type: String
    AllowedPattern: "[A-Za-z0-9_+=,.@-]{1,64}"
    Default: none
  RepairActions:
    Type: CommaDelimitedList
    AllowedPattern: "[*]|[A-Za-z0-9-]+:[A-Za-z0-9*]+"
    Default: cloudformation:DescribeStacks

Conditions:
  Repairs:
    Fn::Not: [{"Fn::Equals": [{Ref: RepairRoleName}, none]}]

Resources:
  Reading:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - cloudformation:DescribeEvents
              - cloudformation:DescribeStackEvents
              - cloudformation:DescribeStacks
              - cloudformation:GetTemplate
            Resource: {"Fn::Sub": "arn:${AWS::Partition}:cloudformation:*:${AWS::AccountId}:stack/StackSet-*/*"}
          - Effect: Allow
            Action: ["cloudformation:ListStacks", "cloudwatch:DescribeAlarms"]
            Resource: "*"

  Reader:
    Type: AWS::IAM::Role
    Properties:
      RoleName: {Ref: ReaderRoleName}
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {AWS: {Ref: TrustedAccounts}}}
      ManagedPolicyArns: [{Ref: Reading}]

  Repairer:
    Type: AWS::IAM::Role
    Condition: Repairs
    Properties:
      RoleName: {Ref: RepairRoleName}
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {AWS: {Ref: TrustedAccounts}}}
      ManagedPolicyArns: [{Ref: Reading}]
      Policies:
        - PolicyName: repair
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - cloudformation:ContinueUpdateRollback
                  - cloudformation:CreateChangeSet
                  - cloudformation:DeleteChangeSet
                  - cloudformation:DescribeChangeSet
                  - cloudformation:ExecuteChangeSet
                Resource: {"Fn::Sub": "arn:${AWS::Partition}:cloudformation:*:${AWS::AccountId}:stack/StackSet-*/*"}
              # CloudFormation changes the resources in the role's name. The role itself cannot.
              - Effect: Allow
                Action: {Ref: RepairActions}
                Resource: "*"
                Condition:
                  ForAnyValue:StringEquals: {"aws:CalledVia": [cloudformation.amazonaws.com]}
