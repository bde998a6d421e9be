---
Parameters:
  Upstream: {Type: String, Default: none}
  Release: {Type: String, Default: "1"}
Resources:
  Topic:
    Type: AWS::SNS::Topic
    Properties:
      Tags:
        - {Key: upstream, Value: {Ref: Upstream}}
        - {Key: release, Value: {Ref: Release}}
Outputs:
  TopicArn:
    Value: {Ref: Topic}
