"""All access to the world: the disk, git, and trees that are laid over them or record them."""
