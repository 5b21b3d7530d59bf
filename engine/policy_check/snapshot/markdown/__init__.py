"""Markdown files, as headings, tables, fields and other parts with their lines."""
