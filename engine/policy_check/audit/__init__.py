"""The ledger of runs, and the questions that it answers."""
