"""The list of packages, which setup.cfg cannot both find and add to. All else is set there."""

from setuptools import find_packages, setup

DATA_FOLDERS = ["vot_trackers.models", "vot_trackers.workspace_templates"]

setup(packages=[*find_packages(include=["vot_trackers", "vot_trackers.*"]), *DATA_FOLDERS])
