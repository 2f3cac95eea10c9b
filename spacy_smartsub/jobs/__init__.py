"""Running a pipeline over a corpus: in one process, or in shards on Dask."""
