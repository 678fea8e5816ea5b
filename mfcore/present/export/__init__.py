"""What people take away: reports, tables, bundles and code."""
