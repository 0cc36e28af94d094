"""What every layer uses: errors, progress, records, tables and compiled loops."""
