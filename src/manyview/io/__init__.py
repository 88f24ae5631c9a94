"""Tables and graphs in, tables out: what stands between a user's files and the estimators."""
