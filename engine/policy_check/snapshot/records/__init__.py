"""JSON Lines files, plain or in zstd frames, read in bounded memory."""
