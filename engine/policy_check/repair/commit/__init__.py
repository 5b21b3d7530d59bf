"""Bringing a repair to the disk and taking it back: locks, the journal, the backup store and undo."""
