"""Pure functions from measurements to Plotly figures, for the page, the report and notebooks."""
