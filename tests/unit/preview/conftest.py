from support.fleet_fixtures import deploy, plan_waves
from support.module_fixtures import aws, models_parsed_once

__all__ = ["aws", "deploy", "models_parsed_once", "plan_waves"]
