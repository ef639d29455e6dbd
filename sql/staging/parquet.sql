{# What follows FROM for a Parquet file. DuckDB would let a folder's name overrule a column. #}
{% from 'staging/cells' import file %}
(
    select *, {% for key, value in partitions.items() %}{{ 'null::varchar' if value is none else value | literal }} as {{ key | ident }}, {% endfor %}file_row_number as _row
    from read_parquet({{ file(path) }}, binary_as_string = true, hive_partitioning = false)
)
