"""Running a notebook into one HTML file."""
