"""Reading Discord's history: to catch up after a gap, to recheck, and to backfill."""
