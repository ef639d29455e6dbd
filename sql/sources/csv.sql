{# What follows FROM for a text file. Strict reading fails on any untidy row. Lax reading pads a
   short row with nulls, which an empty cell never is. #}
{% from 'sources/cells' import file %}
read_csv(
    {{ file(path) }},
    columns = { {% for i in range(width) %}'f{{ i }}': 'varchar', {% endfor %} },
    delim = {{ delimiter | literal }}, quote = '"', escape = '"', skip = {{ skip }},
    header = false, auto_detect = false, compression = 'none', hive_partitioning = false,
    max_line_size = {{ line_bytes }}, buffer_size = {{ 8 * line_bytes }}, parallel = {{ is_parallel }},
    {% if is_strict %}
    strict_mode = true
    {% else %}
    strict_mode = false, null_padding = true, nullstr = chr(1)
    {% endif %}
)
