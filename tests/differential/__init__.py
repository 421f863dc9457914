"""Random programs, run on the host and, compiled at each level, on the device."""
