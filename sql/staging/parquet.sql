{# What follows FROM for a Parquet file. #}
{% from 'staging/cells' import file %}
read_parquet({{ file(path) }}, binary_as_string = true)
