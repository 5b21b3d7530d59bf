"""The functions that expressions can call. Importing a module here registers those that it defines."""

from policy_check.expr.library import conversions, documents, graphs, lists, maps, matching, paths, shapes, strings
from policy_check.expr.library.registry import FUNCTIONS

__all__ = ["FUNCTIONS", "conversions", "documents", "graphs", "lists", "maps", "matching", "paths", "shapes", "strings"]
