"""Commands that write simulated data sets."""
