"""Language lessons."""
