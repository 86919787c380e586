"""Tables of data: CSV files and pandas data frames."""
