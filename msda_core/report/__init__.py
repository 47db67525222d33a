"""Results as one offline HTML page, with each figure as SVG and PDF and each table as CSV."""
