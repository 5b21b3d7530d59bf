"""JSON Schemas of policies, override files and reports."""
