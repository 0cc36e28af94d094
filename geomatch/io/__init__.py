"""Reading and writing files, and the only place for pyogrio and sqlite3."""
