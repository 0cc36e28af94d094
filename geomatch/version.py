"""The version of geomatch, which each step records."""

VERSION = "0.3.0"
