"""Which recordings a study holds: manifests, and the sheets that they are read from."""
