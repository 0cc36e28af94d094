"""One file a command. Each imports its part of the API when it runs, so that `--help` is instant."""
