"""Each benchmark prints rows of a Markdown table, with its peer timed in the same run. See docs/performance.md."""
