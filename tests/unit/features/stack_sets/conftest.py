from support.fleet_fixtures import deploy

__all__ = ["deploy"]
