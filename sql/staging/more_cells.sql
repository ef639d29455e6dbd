-- Reads more of each row of the source, for `wide_lines` to set beside its line.
{% from 'shares/of_share' import own_rows, share_column %}
create table {{ table }} as
select {% for name, expression in cells.items() %}{{ expression }} as {{ name }}, {% endfor %}

    {{ share_column(share) }}
from parsed_lines
{{ own_rows(share) }}
{{ 'order by line' if is_shuffled }};
