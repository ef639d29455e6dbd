-- Divides each order's money among its lines by their value, or equally if they have none. A line
-- gets the step in the rounded running total, so that the lines add up to the order exactly.
{% macro up_to(total, share) %}if({{ share }} = 1, {{ total }}, round({{ total }} * {{ share }}, 6)){% endmacro %}
with weighted as (
    select position, order_line, coalesce(try_cast({{ weight }} as decimal(18, 6)), 0) as weight
    from raw join (select rowid as position, order_line from {{ joined }}) on position = _line % {{ 2 ** bits }}
    where _aside is null
),

running as (
    select
        position,
        weight,
        sum(weight) over so_far as weight_so_far,
        row_number() over so_far as lines_so_far,
        sum(weight) over whole as all_weight,
        count(*) over whole as all_lines
    from weighted
    window whole as (partition by order_line), so_far as (partition by order_line order by position)
),

shares as (
    select
        position,
        lines_so_far = 1 as is_first,
        if(all_weight = 0, (lines_so_far - 1) / all_lines, (weight_so_far - weight)::double / all_weight::double) as before,
        if(all_weight = 0, lines_so_far / all_lines, weight_so_far::double / all_weight::double) as after
    from running where all_lines > 1
)

update {{ joined }} set
    {% for field in on_first_line %}
    {{ field }} = if(is_first, {{ field }}, null),
    {% endfor %}
    {% for field in fields %}
    {{ field }} = if(isfinite({{ field }}), round({{ up_to(field, 'after') }} - {{ up_to(field, 'before') }}, 8), {{ field }}){{ ',' if not loop.last }}
    {% endfor %}
from shares where rowid = position
