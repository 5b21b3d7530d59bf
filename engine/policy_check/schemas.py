"""Tells editors and scripts where the JSON Schemas are installed."""

from policy_check.base.folders import data_folder

__path__ = [data_folder("schemas")]
