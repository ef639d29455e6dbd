-- Each line beside the cells that were read later, and beside the tables that only describe it.
create or replace view wide_lines as
select * {{ "exclude (%s)" | format(lookups | map(attribute="relation") | join("._key, ") ~ "._key") if lookups }}
from (select rowid as position, * from lines)
{% for table in tables %}
positional join {{ table }}
{% endfor %}
{% for lookup in lookups %}
left join {{ lookup.relation }} on {{ lookup.key }} = {{ lookup.relation }}._key
{% endfor %}
