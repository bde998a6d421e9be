from support.fleet_fixtures import deploy, plan_waves, roll_out

__all__ = ["deploy", "plan_waves", "roll_out"]
