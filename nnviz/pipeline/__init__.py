"""The public calls, which the page and the command use too."""
