---
Resources:
  Topic:
    Type: AWS::SNS::Topic
Outputs:
  Account:
    Value: {Ref: "AWS::AccountId"}
  Jinja:
    Value: "{{ 6 * 7 }}"
  Listed:
    Value: "[1, 2]"
