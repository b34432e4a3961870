"""Whether an agent acts differently beyond noise, with or without expectations."""
