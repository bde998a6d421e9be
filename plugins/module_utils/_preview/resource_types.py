"""What is known of resource types beyond their schemas."""

from __future__ import annotations

NESTED_STACK = "AWS::CloudFormation::Stack"


def _types(**services: str) -> frozenset[str]:
    return frozenset(f"AWS::{service}::{name}" for service, names in services.items() for name in names.split())


# These hold data, or keys to data, that deploying the template again does not bring back.
STATEFUL = _types(
    Backup="BackupVault LogicallyAirGappedBackupVault",
    Cassandra="Keyspace Table",
    CloudFormation="Stack StackSet",
    CloudTrail="EventDataStore",
    CodeArtifact="Domain Repository",
    CodeCommit="Repository",
    Cognito="IdentityPool UserPool",
    DSQL="Cluster",
    DirectoryService="MicrosoftAD SimpleAD",
    DocDB="DBCluster DBInstance",
    DocDBElastic="Cluster",
    DynamoDB="GlobalTable Table",
    EC2="Volume",
    ECR="PublicRepository Repository",
    EFS="FileSystem",
    EMR="Cluster",
    ElastiCache="CacheCluster ReplicationGroup ServerlessCache",
    Elasticsearch="Domain",
    Events="Archive",
    FSx="FileSystem Volume",
    Glue="Database",
    KMS="Key ReplicaKey",
    Kinesis="Stream",
    Logs="LogGroup",
    MSK="Cluster ServerlessCluster",
    MemoryDB="Cluster",
    Neptune="DBCluster DBInstance",
    OpenSearchServerless="Collection",
    OpenSearchService="Domain",
    Organizations="Account",
    QLDB="Ledger",
    RDS="DBCluster DBInstance",
    Redshift="Cluster",
    RedshiftServerless="Namespace",
    Route53="HostedZone",
    S3="Bucket",
    S3Express="DirectoryBucket",
    S3Tables="Table TableBucket",
    SDB="Domain",
    SQS="Queue",
    SSM="Parameter",
    SecretsManager="Secret",
    Serverless="Application SimpleTable",
    Timestream="Database Table",
)

# Every region has these, so no region is asked for them.
EVERYWHERE = _types(
    CloudFormation="Stack WaitCondition WaitConditionHandle",
    CloudWatch="Alarm",
    DynamoDB="Table",
    EC2="SecurityGroup Subnet VPC",
    Events="Rule",
    IAM="Group InstanceProfile ManagedPolicy Policy Role User",
    KMS="Alias Key",
    Lambda="Function Permission",
    Logs="LogGroup",
    S3="Bucket BucketPolicy",
    SNS="Subscription Topic TopicPolicy",
    SQS="Queue QueuePolicy",
    SSM="Parameter",
)

BUCKET = "AWS::S3::Bucket"
# Each of these properties holds a name that exists once in an account. A bucket's exists once in a partition.
GLOBAL_NAMES = {
    BUCKET: "BucketName",
    "AWS::IAM::Group": "GroupName",
    "AWS::IAM::InstanceProfile": "InstanceProfileName",
    "AWS::IAM::ManagedPolicy": "ManagedPolicyName",
    "AWS::IAM::OIDCProvider": "Url",
    "AWS::IAM::Role": "RoleName",
    "AWS::IAM::SAMLProvider": "Name",
    "AWS::IAM::User": "UserName",
}

# AWS refuses to change these properties, though no schema says so. Each has its default beside it.
FIXED_PROPERTIES = {
    "AWS::KMS::Key": {
        "KeySpec": "SYMMETRIC_DEFAULT",
        "KeyUsage": "ENCRYPT_DECRYPT",
        "MultiRegion": "false",
        "Origin": "AWS_KMS",
    }
}


def is_stateful(kind: str) -> bool:
    """A module, or a resource whose type a macro supplies, could be anything."""
    return kind in STATEFUL or not kind or kind.endswith("::MODULE")


def is_custom(kind: str) -> bool:
    return kind.startswith("Custom::") or kind == "AWS::CloudFormation::CustomResource"


def holds_resources(kind: str) -> bool:
    """Say whether the type stands for other resources, which the template does not show."""
    nested = kind in (NESTED_STACK, "AWS::CloudFormation::StackSet")
    return nested or kind.startswith("AWS::Serverless::") or kind.endswith("::MODULE")


def may_be_missing(kind: str) -> bool:
    """Say whether a region could lack the type. Only AWS's own types are the same in every account."""
    return kind.startswith("AWS::") and not (kind in EVERYWHERE or is_custom(kind) or holds_resources(kind))
