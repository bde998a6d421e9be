from support.module_fixtures import aws, progress_file

__all__ = ["aws", "progress_file"]
