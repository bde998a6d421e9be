# Self-managed, from jsonencode, with a secret.
resource "aws_cloudformation_stack_set" "queue" {
  name                    = "queue"
  description             = "A queue in each account"
  administration_role_arn = "arn:aws:iam::111111111111:role/Admin"
  execution_role_name     = "Execution"
  capabilities            = ["CAPABILITY_NAMED_IAM"]
  parameters              = { Delay = 5, Token = "hunter22" }
  tags                    = { Team = "web" }
  template_body = jsonencode({
    Description = "Queues <for> R&D"
    Parameters = {
      Delay = { Type = "Number", Default = 0 }
      Token = { Type = "String", NoEcho = true }
    }
    Resources = {
      Queue = { Type = "AWS::SQS::Queue", Properties = { DelaySeconds = { Ref = "Delay" } } }
    }
  })
  lifecycle {
    # The provider would compare the secret with AWS's mask.
    ignore_changes = [parameters["Token"]]
  }
}

resource "aws_cloudformation_stack_set_instance" "account" {
  stack_set_name            = aws_cloudformation_stack_set.queue.name
  account_id                = "555555555555"
  stack_set_instance_region = "eu-west-1"
  parameter_overrides       = { Delay = 60 }
}

# Self-managed, from a YAML file, with the resource for many instances.
resource "aws_cloudformation_stack_set" "logs" {
  name                    = "logs"
  administration_role_arn = "arn:aws:iam::111111111111:role/Admin"
  template_body           = file("baseline.yml")
  parameters              = { RetentionDays = 90, Encrypt = true }
}

resource "aws_cloudformation_stack_instances" "accounts" {
  stack_set_name      = aws_cloudformation_stack_set.logs.name
  regions             = ["us-east-1", "eu-west-1"]
  parameter_overrides = { RetentionDays = 7 }
  # With the top-level `accounts`, provider 6.46 deploys to the caller's own account instead.
  deployment_targets {
    accounts = ["666666666666", "888888888888"]
  }
  operation_preferences {
    failure_tolerance_percentage = 10
    max_concurrent_percentage    = 100
    concurrency_mode             = "SOFT_FAILURE_TOLERANCE"
  }
}

# Service-managed: nested OUs, and a filter.
resource "aws_cloudformation_stack_set" "baseline" {
  name             = "baseline"
  permission_model = "SERVICE_MANAGED"
  template_body    = file("baseline.yml")
  parameters       = { RetentionDays = 30, Encrypt = false }
  auto_deployment {
    enabled                          = true
    retain_stacks_on_account_removal = false
  }
  managed_execution {
    active = true
  }
  lifecycle {
    # The provider would remove the role that AWS fills in.
    ignore_changes = [administration_role_arn]
  }
}

resource "aws_cloudformation_stack_set_instance" "units" {
  stack_set_name            = aws_cloudformation_stack_set.baseline.name
  stack_set_instance_region = "us-east-1"
  parameter_overrides       = { RetentionDays = 365 }
  deployment_targets {
    organizational_unit_ids = ["ou-ab12-11111111", "ou-ab12-22222222"]
  }
}

resource "aws_cloudformation_stack_set_instance" "filtered" {
  stack_set_name            = aws_cloudformation_stack_set.baseline.name
  stack_set_instance_region = "eu-west-1"
  deployment_targets {
    organizational_unit_ids = ["ou-ab12-33333333"]
    accounts                = ["666666666666"]
    account_filter_type     = "DIFFERENCE"
  }
}

# Service-managed, from a JSON file, by the delegated administrator.
resource "aws_cloudformation_stack_set" "alerts" {
  provider         = aws.delegated
  name             = "alerts"
  call_as          = "DELEGATED_ADMIN"
  permission_model = "SERVICE_MANAGED"
  template_body    = file("alerts.json")
  auto_deployment {
    enabled = false
  }
  lifecycle {
    ignore_changes = [administration_role_arn]
  }
}

resource "aws_cloudformation_stack_instances" "delegated" {
  provider       = aws.delegated
  stack_set_name = aws_cloudformation_stack_set.alerts.name
  call_as        = "DELEGATED_ADMIN"
  regions        = ["us-east-1", "us-west-2"]
  deployment_targets {
    organizational_unit_ids = ["ou-ab12-33333333"]
  }
}
