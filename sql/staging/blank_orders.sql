-- The orders that have a line with no customer or no status.
{% from 'staging/orders' import is_blank %}
create or replace table blank_orders as select order_key from lines where {{ is_blank(format) }}
