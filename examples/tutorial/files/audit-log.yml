---
Parameters:
  RetentionDays:
    Type: Number
Resources:
  AuditLog:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /org/audit
      RetentionInDays:
        Ref: RetentionDays
