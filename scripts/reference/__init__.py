"""Writes docs/reference/ from the documentation in the plugins and the argument specs of the roles."""
