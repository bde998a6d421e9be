---
Resources:
  ExecutionRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName: stacksets-exec-custom-test
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: member.org.stacksets.cloudformation.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: baseline
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["cloudformation:*", "logs:*", "sns:*"]
                Resource: "*"
