-- One row an order line of an invented shop, over two years. Every draw is a hash of the seed and
-- the row's key, so the result does not depend on threads.
create or replace temporary macro uniform(salt, key) as
    ((hash(key * 64 + salt + {{ seed }}::bigint * 1000000007) >> 11)::double + 0.5) / 2 ** 53;
create or replace temporary macro normal(salt, key) as
    sqrt(-2 * ln(uniform(salt, key))) * cos(2 * pi() * uniform(salt + 32, key));

-- A table, because range() is scanned by one thread.
create or replace temporary table traits as
select
    range as customer,
    normal(0, range) as engagement,
    730 * uniform(1, range) ** 0.8 as joined_days_ago
from range({{ customers }});

create or replace temporary view demo_lines as
with shoppers as (
    select
        customer,
        joined_days_ago,
        -- The less engaged are the likelier to have lapsed.
        case
            when uniform(2, customer) < 0.4 - 0.2 * engagement
            then joined_days_ago * uniform(3, customer) * 0.6
            else joined_days_ago
        end as active_days,
        least(200, 1 + floor(exp(engagement) * active_days / 148))::bigint as orders,
        exp(2.9 + 0.2 * engagement + 0.55 * normal(4, customer)) as usual_price,
        case floor(4 * uniform(5, customer) ** 2.2)
            when 0 then 'United Kingdom' when 1 then 'Germany' when 2 then 'France'
            else 'Netherlands'
        end as country
    from traits
),

numbered as (
    select *, customer * 256 + unnest(range(orders)) as order_key from shoppers
),

orders as (
    select
        *,
        joined_days_ago - (order_key % 256 > 0)::integer * active_days * uniform(6, order_key)
            as days_ago,
        uniform(7, order_key) < 0.04 as by_guest,
        1 + floor(4 * uniform(8, order_key) ** 1.6)::bigint as line_count
    from numbered
),

-- A refund repeats its order's lines, negated, a week later.
postings as (
    select
        *,
        1 - 2 * unnest(range(1 + (uniform(9, order_key) < 0.03 and days_ago > 7)::integer)) as sign
    from orders
),

lines as (
    select
        (case when sign < 0 then 'R' else 'A' end) || (100000 + order_key) as order_id,
        case when not by_guest then 'C' || (10001 + customer) end as customer_id,
        timestamp '2025-12-31 23:00:00'
            - to_seconds(floor((days_ago - 7 * (sign < 0)::integer) * 86400)) as order_date,
        country,
        sign,
        usual_price,
        order_key * 4 + unnest(range(line_count)) as line_key
    from postings
),

-- Those who pay more lean towards the later categories.
shelved as (
    select *, floor(5 * uniform(10, line_key) ** (25 / usual_price)) as shelf from lines
)

select
    line_key,
    shelf,
    order_id,
    customer_id,
    order_date,
    country,
    case shelf
        when 0 then 'Home' when 1 then 'Kitchen' when 2 then 'Garden' when 3 then 'Gifts'
        else 'Furniture'
    end as category,
    sign * round(0.5 + usual_price * exp(0.6 * normal(11, line_key)), 2) as amount
from shelved;

create or replace temporary view demo_orders as select * exclude (line_key, shelf) from demo_lines;
