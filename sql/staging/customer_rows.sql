-- One row a row of a customer table. Gives the number of rows and of unreadable ones, the first of
-- those and its faulty column, and the first line that gives a customer a second set of values.
{% from 'staging/cells' import because, carried, customer_id, filtered, number, text %}
{% set numbers, texts, market, id_column = chosen.numbers, chosen.texts, chosen.market, chosen.id %}
{% set values %}{% for _ in numbers %}, number_{{ loop.index0 }}{% endfor %}{% for _ in texts %}, text_{{ loop.index0 }}{% endfor %}{% endset %}
create or replace table customer_rows as
with parsed as (
    select
        *,
        {% for column in numbers %}
        case when _aside is null then {{ number(column, chosen.notations) }} end as parsed_{{ loop.index0 }},
        {% endfor %}
    from {{ filtered('raw', condition) }}
)

select
    _line as line,
    {% if id_column %}
    ({{ customer_id(id_column, form) }})::varchar as customer,
    {% else %}
    count(if(_aside = {{ because(Reason.NOT_DATA) }}, null, 1)) over (order by _line rows unbounded preceding) as customer,
    {% endif %}
    case
        when _aside is not null then _aside
        when _wanted is not true then {{ because(Reason.FILTERED) }}
        when customer is null then {{ because(Reason.NO_CUSTOMER) }}
    end as reason,
    {{ 'if(_aside is null, nfc_normalize(%s), null)' | format(text(market)) if market else 'null::varchar' }} as market,
    {% for column in numbers %}
    if(isfinite(parsed_{{ loop.index0 }}), parsed_{{ loop.index0 }}, null) as number_{{ loop.index0 }},
    {% endfor %}
    {% for column in texts %}
    {{ carried(column) }} as text_{{ loop.index0 }},
    {% endfor %}
    case
        when _aside is not null then null
        {% for column in numbers %}
        when {{ 'false and' if column not in chosen.features }} case when not coalesce(isfinite(parsed_{{ loop.index0 }}), false)
            then not is_missing({{ column.ref }}::varchar) end
        then {{ loop.index0 }}
        {% endfor %}
    end as fault
from parsed;

create or replace table repeated as
select line, hash(market {{ values }}) <> first(hash(market {{ values }})) over earlier as clashes
from customer_rows
where reason is null and customer in (select customer from customer_rows group by customer having count(*) > 1)
window earlier as (partition by customer order by line)
qualify row_number() over earlier > 1;

update customer_rows set reason = {{ because(Reason.REPEATED_CUSTOMER) }} where line in (select line from repeated);

with judged as (
    select *, reason = {{ because(Reason.SLIPPED) }} or fault is not null as is_faulty from customer_rows
    where reason is null or reason not in ({{ because(Reason.NOT_DATA) }}, {{ because(Reason.FILTERED) }})
)

select
    count(*),
    count(*) filter (is_faulty),
    min(line) filter (is_faulty),
    arg_min_null(fault, line) filter (is_faulty),
    (select min(line) from repeated where clashes)
from judged
