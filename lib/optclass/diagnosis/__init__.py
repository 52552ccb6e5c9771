"""What could be better: calibration and the headroom."""
