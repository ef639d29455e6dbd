-- Whether, in most of the first rows with a refund, the net amount is one of the totals less it.
select coalesce(avg(is_net::integer) > 0.5, false) from (
    select coalesce({% for total in totals %}abs({{ total }} - abs({{ refund }}) - {{ net }}) < 0.005 or {% endfor %}false, false) as is_net
    from raw where _aside is null and {{ refund }} <> 0
    limit 200
)
