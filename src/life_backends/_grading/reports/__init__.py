"""The verdicts on a class, for its teacher, its students, and the services that they use."""
