"""Who may use the dashboard, and at which address. Light to import."""
