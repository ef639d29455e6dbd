-- One row a row of the source, in its order, so that a line's `rowid` is its position there.
drop table if exists lines;

create table lines as
select
    * exclude (
        money
        {{- ', line' if not has_numbers }}
        {{- ', discount' if format.discount and format.discount.kind != 'amount' }}
        {%- for cell in unwanted %}, {{ cell }}{% endfor %}
    )
from parsed_lines {{ 'order by line' if is_shuffled }};
