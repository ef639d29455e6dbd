-- Reads more of each row of the source, for `wide_lines` to set beside its line.
create table {{ table }} as
select {% for name, expression in cells.items() %}{{ expression }} as {{ name }}, {% endfor %}

from parsed_lines {{ 'order by line' if is_shuffled }};
