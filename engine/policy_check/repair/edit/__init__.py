"""The steps of a repair, which edit an overlay."""
