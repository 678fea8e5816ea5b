"""Words, charts and exports: how figures reach people."""
