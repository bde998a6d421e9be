---
Description: The organization's audit log
Parameters:
  RetentionDays: {Type: Number, Default: 365}
Resources:
  Log:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: {Ref: RetentionDays}
Outputs:
  LogName:
    Value: {Ref: Log}
