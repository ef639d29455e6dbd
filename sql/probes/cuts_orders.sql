-- Whether an order has lines on both sides of the as-of date, or of the window's first day.
select count(*) > 0 from parcels
where first_at::date <= {{ end | literal }} and last_at::date > {{ end | literal }}
{% if start %}
    or first_at::date < {{ start | literal }} and last_at::date >= {{ start | literal }}
{% endif %}
