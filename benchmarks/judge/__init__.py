"""Fitting the judge: readers mark splices, a large teacher learns from them, and teaches it."""
