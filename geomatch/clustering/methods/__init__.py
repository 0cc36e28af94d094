"""The clustering methods, one record each."""
