"""From findings to figures, tables, reports and files. Internal."""
