---
Description: A topic for alerts in every workload account
Parameters:
  AuditLogName: {Type: String}
Resources:
  Alerts:
    Type: AWS::SNS::Topic
    Properties:
      Tags:
        - {Key: audit-log, Value: {Ref: AuditLogName}}
