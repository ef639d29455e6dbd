-- Whether any order has lines in two files.
select count(*) > 0 from (
    select 1 from parcels group by customer, order_key having min(line) >> {{ bits }} <> max(last_line) >> {{ bits }}
)
