-- One row a day of the source in a run, over all markets. The next export is compared with it.
create table daily_orders (
    run_id integer not null, -- The run.
    market varchar, -- Always NULL.
    day date, -- A day with an order or a refund.
    orders bigint, -- Orders placed, cancelled ones included.
    paid_orders bigint, -- Those with an amount above zero.
    revenue double, -- Net of the refunds dated on this day.
    typical_order double -- The geometric mean of the paid orders' amounts.
);
