"""The product as a lock: how long owners last, and how soon strangers are locked out."""
