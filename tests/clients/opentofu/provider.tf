terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "sandbox" { type = string }
variable "delegated_key" { type = string }

# AWS_ENDPOINT_URL sends every service that is not listed here to the sandbox too.
provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
  s3_use_path_style       = true
  default_tags {
    tags = { ManagedBy = "platform" }
  }
  endpoints {
    cloudformation = var.sandbox
    iam            = var.sandbox
    organizations  = var.sandbox
    s3             = var.sandbox
    sts            = var.sandbox
  }
}

provider "aws" {
  alias                   = "delegated"
  region                  = "us-east-1"
  access_key              = var.delegated_key
  secret_key              = "dummy"
  skip_metadata_api_check = true
  s3_use_path_style       = true
  endpoints {
    cloudformation = var.sandbox
    iam            = var.sandbox
    organizations  = var.sandbox
    s3             = var.sandbox
    sts            = var.sandbox
  }
}
