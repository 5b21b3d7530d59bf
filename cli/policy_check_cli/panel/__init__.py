"""The panel: one target's findings, repairs and history, served to a browser on this machine."""
