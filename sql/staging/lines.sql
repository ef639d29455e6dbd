-- One row a row of the source, in its order, so that a line's `rowid` is its position there.
{% from 'shares/of_share' import own_rows, share_column %}
drop table if exists lines;

create table lines as
select
    * exclude (
        money
        {{- ', line' if not has_numbers }}
        {{- ', discount' if format.discount and format.discount.kind != 'amount' }}
        {%- for cell in unwanted %}, {{ cell }}{% endfor %}
    ),
    {{ share_column(share) }}
from parsed_lines
{{ own_rows(share) }}
{{ 'order by line' if is_shuffled }};
