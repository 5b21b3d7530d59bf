"""Checks a folder against policies. What is named here is the library's public interface."""

from policy_check.engine.errors import PolicyCheckError
from policy_check.engine.report.model import Failure, Finding, Report
from policy_check.engine.run import check
from policy_check.engine.version import VERSION as __version__  # noqa: N811

__all__ = ["Failure", "Finding", "PolicyCheckError", "Report", "__version__", "check"]
