"""The public interface under its other import path, which programs written for 0.1 use."""

from policy_check import Failure, Finding, PolicyCheckError, Report, __version__, check

__all__ = ["Failure", "Finding", "PolicyCheckError", "Report", "__version__", "check"]
