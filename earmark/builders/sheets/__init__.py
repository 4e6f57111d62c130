"""Items that people describe in a sheet, one in each row."""
