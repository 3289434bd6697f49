"""One module a page, each with a `show(page)`."""
