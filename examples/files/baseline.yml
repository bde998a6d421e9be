---
AWSTemplateFormatVersion: "2010-09-09"
Description: An audit log group for every account
Parameters:
  RetentionDays:
    Type: Number
    Default: 30
  Encrypt:
    Type: String
    AllowedValues: ["true", "false"]
    Default: "false"
Conditions:
  Encrypted:
    Fn::Equals: [{Ref: Encrypt}, "true"]
Resources:
  AuditLog:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: {Ref: RetentionDays}
  Alerts:
    Type: AWS::SNS::Topic
    Properties:
      KmsMasterKeyId:
        Fn::If: [Encrypted, alias/aws/sns, {Ref: "AWS::NoValue"}]
Outputs:
  AuditLogName:
    Value: {Ref: AuditLog}
