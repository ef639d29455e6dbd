-- The invented shop of orders.sql as a database keeps it: order lines and products apart.
create table shop.products as
with shelves (shelf, category, usual_price, names) as (
    values
        (0, 'Home', 6, ['Candle', 'Coasters', 'Vase', 'Cushion', 'Wall clock', 'Throw']),
        (1, 'Kitchen', 8, ['Tea towel', 'Mug', 'Spice jars', 'Board', 'Teapot', 'Pan']),
        (2, 'Garden', 10, ['Seeds', 'Gloves', 'Trowel', 'Planter', 'Bird box', 'Lantern']),
        (3, 'Gifts', 12, ['Cards', 'Soap', 'Notebook', 'Puzzle', 'Scarf', 'Hamper']),
        (4, 'Furniture', 20, ['Hooks', 'Shelf', 'Stool', 'Mirror', 'Side table', 'Chair'])
),

listed as (
    select *, unnest(names) as product, generate_subscripts(names, 1) as place from shelves
)

select
    'P' || (100 + shelf * 10 + place) as product_id,
    product,
    category,
    (ceil(usual_price * (place + 1) / 4) - 0.05)::decimal(8, 2) as list_price,
    (list_price * (0.35 + 0.05 * shelf))::decimal(8, 2) as unit_cost
from listed;

-- One row an order line. First orders lean towards gifts and later ones towards the kitchen, and
-- small lines are the likelier to have had a discount.
create table shop.orders as
with steered as (
    select * replace (
        case
            when uniform(14, line_key // 4) > 0.35 then shelf
            when line_key // 4 % 256 = 0 then 3
            when line_key // 4 % 256 < 4 then 2
            else 1
        end as shelf
    )
    from demo_lines
),

picked as (
    select
        *,
        'P' || (101 + shelf * 10 + (floor(6 * uniform(12, line_key // 4)) + line_key) % 6)::integer as product_id,
        if(uniform(13, line_key) < 6 / (6 + abs(amount)), 0.2, 0) as discount
    from steered
),

counted as (
    select *, (sign(amount) * greatest(1, round(abs(amount) / list_price)))::integer as quantity
    from picked
    join shop.products using (product_id)
)

select
    order_id,
    customer_id,
    order_date,
    country,
    product_id,
    quantity,
    discount,
    (quantity * list_price * (1 - discount))::decimal(12, 2) as amount,
    'GBP' as currency
from counted
order by line_key, order_id;
