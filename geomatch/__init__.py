"""Compare clusterings of one map."""
