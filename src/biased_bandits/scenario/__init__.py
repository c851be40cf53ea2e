"""Experiments written as YAML files."""
