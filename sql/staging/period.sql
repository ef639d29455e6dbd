-- The orders of one share of the customers, as of one day.
{% from 'staging/cells' import because, net, parcel_key %}
{% from 'staging/matching' import pairs %}
{% from 'staging/money' import money %}
{% set is_later = "first_at >= %s::date + 1" | format(end | literal) if has_later else 'false' %}
{% set is_earlier = "first_at < %s::date" | format(start | literal) if start else 'false' %}
{% set currency = 'currency' if has_currencies else 0 %}
create or replace view own as
select * from parcels
{% if grain.share %}
where not is_foreign
{% elif share %}
where hash(customer) % {{ share[1] }} = {{ share[0] }}
{% endif %};

-- One row a parcel that shows a customer to exist, whether or not its money counts.
create or replace view seen as
select
    *,
    {{ 'if(reason is null, %s, 0)' | format(net(lines)) if uncounted else net(lines) }} as total
from own
where not {{ is_later }} and (
    reason is null
    {% for reason in uncounted %}
    or reason = {{ because(reason) }} and customer is not null and first_at is not null
    {% endfor %}
);

-- One row an order on one day, in one currency.
{% if is_split %}
create or replace table regrouped as
select
    customer,
    order_key,
    {{ currency }} as currency,
    coalesce(min(if(reason is null, first_at, null)), min(first_at)) as ordered_at,
    sum(total)::{{ lines.integer }} as total,
    {% if lines.carried.market %}
    max(market) as market
    {% endif %}
from seen
group by customer, order_key, 3, first_at::date;

create or replace view order_days as from regrouped;
{% else %}
create or replace view order_days as
select customer, order_key, 0 as currency, first_at as ordered_at, total from seen;
{% endif %}

-- One row a purchase that refunds reverse: those under its own order id, or one of its exact total.
create or replace table reversed as
with of_refunders as materialized (
    select * from order_days where customer in (select customer from order_days where total < 0)
),

netted as materialized (
    select customer, currency, order_key, sum(total) as net, count(*) filter (total > 0) as sales
    from of_refunders
    where hash(customer, order_key) in (select hash(customer, order_key) from of_refunders where total < 0)
    group by all having sales > 0
),

unsettled as (
    select * from of_refunders
    anti join (from netted where net <= 0 or sales = 1) using (customer, currency, order_key)
),

events as (
    select customer, currency, hash(order_key, ordered_at) as order_key, ordered_at, abs(total) as money, sign(total) as step
    from unsettled
    where hash(customer, abs(total)) in (select hash(customer, -total) from unsettled where total < 0)
),

{{ pairs() }}

select hash(customer, order_key, currency) as purchase from pairs
union
select hash(customer, hash(order_key, ordered_at), currency)
from of_refunders semi join (from netted where net <= 0) using (customer, currency, order_key)
union
-- An order with lines on several days is a purchase on the first.
select hash(customer, hash(order_key, ordered_at), currency)
from order_days join (
    select customer, currency, order_key, min(ordered_at) as first_at from order_days where total > 0
    group by all having count(*) > 1
) using (customer, currency, order_key)
where ordered_at > first_at;

create or replace view purchases as
select *, total > 0 and hash(customer, hash(order_key, ordered_at), currency) not in (from reversed) as is_purchase
from order_days;

{% if lines.carried.market %}
-- One row a customer: the market and currency of their latest purchase that names one.
create or replace table homes as
with ranked as (
    select
        *,
        {{ '(currency is not null)::bigint * (1::bigint << 62) +' if has_currencies }}
        (market is not null)::bigint * (1::bigint << 61) + is_purchase::bigint * (1::bigint << 60) + epoch_us(ordered_at) as rank
    from purchases
)

select customer, coalesce(max(market), {{ no_market | literal }}) as home,
    {{ 'max((market, currency))[2]' if has_currencies else 0 }} as home_currency
from ranked semi join (select customer, max(rank) as rank from ranked group by customer) using (customer, rank)
group by customer;
{% endif %}

create or replace view orders as
select
    customer::varchar as customer_id,
    order_key,
    ordered_at as date,
    {{ money('total', lines) }} as amount,
    is_purchase,
    {{ 'home' if lines.carried.market else 'null::varchar' }} as market
from purchases
{% if lines.carried.market %}
join homes using (customer)
{% endif %}
{% if has_currencies %}
where coalesce(currency = home_currency, true)
{% endif %};

-- One row a parcel, with the reason and market that it is accounted under.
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
    {{ 'if(outcome is null, home, market)' if lines.carried.market else 'null::varchar' }} as account
from own {{ 'left join homes using (customer)' if lines.carried.market }};

-- One row a parcel that is left out, wholly or for its refund.
create or replace view left_out as
select *, coalesce(outcome, {{ because(Reason.REFUNDED) }}) as why, {{ parcel_key(lines, Reason.FILTERED) }} as key
from accounted
where outcome is not null {{ 'or refunded <> 0' if lines.has_refunds }};
