"""Tables as people save them: reading CSV, workbooks, JSON and Parquet, and writing sheets."""
