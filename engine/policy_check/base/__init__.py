"""What every other package may use: errors, limits, the cache and the user's folders."""
