"""The Take it away page."""
