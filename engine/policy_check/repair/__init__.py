"""Planning repairs on an overlay, committing them safely, and undoing them."""
