"""Checks a folder against policies. What is named here is the library's public interface."""

from policy_check.base.errors import PolicyCheckError
from policy_check.base.version import VERSION as __version__  # noqa: N811
from policy_check.report.model import Failure, Finding, Report
from policy_check.run.api import check

__all__ = ["Failure", "Finding", "PolicyCheckError", "Report", "__version__", "check"]
