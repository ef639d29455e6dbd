-- The relation `orders` as of one day, and the views behind it.
{% from 'staging/cells' import because %}
{% from 'staging/matching' import pairs %}
{% from 'staging/orders' import money %}
{% set market = format.carried.market %}
{% set is_later = "ordered_at >= %s::date + 1" | format(period.end | literal) if period.end else 'false' %}
{% set is_earlier = "ordered_at < %s::date" | format(period.start | literal) if period.start else 'false' %}
create or replace view shown as from seen where not {{ is_later }};

create or replace view dated_order_days as
select rowid as id, * {{ 'replace (0 as currency)' if not has_currencies }}
from order_days where not {{ is_later }};

-- One row a purchase that refunds reverse: all that is under its own order id, or one of its total.
create or replace table reversed as
with refunds as materialized (from dated_order_days where total < 0),

-- Only orders that share an id or a total with a refund of their customer's can be reversed.
related as materialized (
    select customer_number as customer, *
    from dated_order_days
    where total < 0 or total > 0 and (
        order_key in (select order_key from refunds) or hash(customer_number, total) in (select hash(customer_number, -total) from refunds)
    )
),

netted as materialized (
    select customer, currency, order_key, sum(total) as net, count(*) filter (total > 0) as sales
    from related group by all having sales > 0 and min(total) < 0
),

events as (
    select customer, currency, id as order_key, ordered_at, abs(total) as money, sign(total) as step
    from related anti join (from netted where net <= 0 or sales = 1) using (customer, currency, order_key)
),

{{ pairs() }}

select order_key as id from pairs
union all
select id from related semi join (from netted where net <= 0) using (customer, currency, order_key);

create or replace view purchases as
select *, total > 0 and id not in (from reversed) as is_purchase from dated_order_days;

{% if market %}
-- One row a customer: the market and currency of their latest purchase that names one.
create or replace table homes as
with ranked as (
    select
        *,
        {{ '(currency is not null)::bigint * (1::bigint << 62) +' if has_currencies }}
        (market is not null)::bigint * (1::bigint << 61) + is_purchase::bigint * (1::bigint << 60) + epoch_us(ordered_at) as rank
    from purchases
)

select customer_number, any_value(customer) as customer, coalesce(max(market), {{ no_market | literal }}) as home,
    {{ 'max((market, currency))[2]' if has_currencies else 0 }} as home_currency
from ranked
semi join (select customer_number, max(rank) as rank from ranked group by all) using (customer_number, rank)
join customer_ids using (customer_number)
group by customer_number;
{% endif %}

create or replace view orders as
select
    customer_number,
    id as order_number,
    ordered_at as date,
    {{ money('total', lines) }} as amount,
    is_purchase,
    {{ 'home' if market else 'null::varchar' }} as market,
    {{ money('returned', lines) }} as returned
from purchases {{ 'join homes using (customer_number)' if market }}
{{ 'where coalesce(currency = home_currency, true)' if has_currencies }};

-- One row a line, with the reason and market that it is accounted under.
create or replace view accounted as
select
    *,
    case
        when reason is not null then reason
        when {{ is_later }} then {{ because(Reason.LATER) }}
        {% if has_currencies %}
        when currency <> home_currency then {{ because(Reason.OTHER_CURRENCY) }}
        {% endif %}
        when {{ is_earlier }} then {{ because(Reason.EARLIER) }}
    end as outcome,
    {{ 'if(outcome is null, home, market)' if market else 'null::varchar' }} as account
from (select rowid as position, * from lines) {{ 'left join homes using (customer)' if market }};
