from support.module_fixtures import aws, models_parsed_once, progress_file

__all__ = ["aws", "models_parsed_once", "progress_file"]
