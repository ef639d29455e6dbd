-- The lines that count, and with a total of zero those that only show that their customer exists.
{% from 'staging/cells' import because %}
{% from 'staging/orders' import net %}
drop table if exists order_days;

create or replace view seen as
select rowid as position, *, {{ 'if(reason is null, %s, 0)' | format(net(format)) if uncounted else net(format) }} as total
from lines
where reason is null
    {% for reason in uncounted %}
    or reason = {{ because(reason) }} and customer is not null and ordered_at is not null
    {% endfor %};

-- Currencies and markets are grouped as their places in these lists.
{% for name in ['currency'] * format.has_currency + ['market'] * (format.carried.market is not none) %}
drop type if exists {{ name }}_name;
create type {{ name }}_name as enum (select distinct {{ name }} from seen where {{ name }} is not null order by all);
{% endfor %}
