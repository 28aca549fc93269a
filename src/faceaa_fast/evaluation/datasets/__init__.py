"""Which recordings a data set holds: one reader of manifests, patterns and folders."""
