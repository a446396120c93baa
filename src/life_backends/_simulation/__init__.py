"""Playing: where a start is played, how a colony advances, and when a run ends."""
