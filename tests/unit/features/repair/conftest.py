from support.module_fixtures import aws

__all__ = ["aws"]
