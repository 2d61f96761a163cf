"""Operating a site: its scheduled jobs, their health, and the operator's actions."""
