{# What follows FROM for a text file. Strict reading fails on any untidy row. Lax reading pads a
   short row with nulls, which an empty cell never is. Literal reading lets no quote hide a
   separator, and takes off those that enclose a cell. #}
{% from 'staging/cells' import file as pattern %}
{% set quote = ('' if is_literal | default(false) else '"') | literal %}
{% if is_literal | default(false) %}
(select if(columns(*) like '"%"', replace(columns(*)[2:-2], '""', '"'), columns(*)) from
{% endif %}
read_csv(
    {{ pattern(file.path) }},
    columns = { {% for i in range(width) %}'f{{ i }}': 'varchar', {% endfor %} },
    delim = {{ file.delimiter | literal }}, quote = {{ quote }}, escape = {{ quote }}, skip = {{ file.skip }},
    header = false, auto_detect = false, compression = 'none', hive_partitioning = false,
    max_line_size = {{ line_bytes }}, buffer_size = {{ buffer_lines * line_bytes }}, parallel = {{ is_parallel | default(true) }},
    {% if is_strict | default(false) %}
    strict_mode = true
    {% else %}
    strict_mode = false, null_padding = true, nullstr = chr(1)
    {% endif %}
){{ ')' if is_literal | default(false) }}
