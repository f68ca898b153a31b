"""Where candidate pages come from: one module for each service or format."""
