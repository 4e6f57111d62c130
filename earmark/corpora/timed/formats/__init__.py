"""One reader for each family of label files. Each fills a `LabelFile`."""
