---
Parameters:
  Token: {Type: String, NoEcho: true}
Resources:
  Secret:
    Type: AWS::SecretsManager::Secret
    Properties:
      SecretString: {Ref: Token}
