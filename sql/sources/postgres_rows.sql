-- The rows of a query, or with no `as_text` only its columns. In Postgres's dialect.
{% if as_text is none %}
select * from (
{{ query }}
) as source limit 0
{% else %}
select {% for is_cast in as_text %}f{{ loop.index0 }}{{ '::text' if is_cast }}{{ ', ' if not loop.last }}{% endfor %}

from (
{{ query }}
) as source ({% for _ in as_text %}f{{ loop.index0 }}{{ ', ' if not loop.last }}{% endfor %})
{% endif %}
