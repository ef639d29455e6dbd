-- Hands order lines to another database. Dictionaries of ids would cost more than they save.
copy given_lines to {{ path | literal }}
(format parquet, compression uncompressed, dictionary_size_limit 256, write_bloom_filter false)
