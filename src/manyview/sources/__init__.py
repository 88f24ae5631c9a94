"""Sources of evidence for the default method, and the panel that weighs them. One a file."""
