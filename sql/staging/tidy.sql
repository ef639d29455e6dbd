-- Marks the rows of a text file or sheet that are empty, or are a header, title or subtotal.
{% set shape, width = part.shape, part.header | length %}
{% set not_data = Reason.NOT_DATA | literal %}
{% macro cells(positions, mark='') %}concat_ws('{{ mark }}'{% for i in positions %}, f{{ i }}{% endfor %}, ''){% endmacro %}
alter table {{ part.relation }} add column _aside reason;

update {{ part.relation }} set _aside = {{ Reason.EMPTY | literal }}
where case
    when f0 >= 'A' and f0 < '[' or f0 >= '0' and f0 < ':' then false
    else regexp_full_match({{ cells(range(width) | list + shape.spare | list) }}, {{ blank | literal }})
end;

update {{ part.relation }} set _aside = {{ not_data }}
where _aside is null and case
    when true
        {% for name in part.header[:3] if name %}
        {% set cell = 'f%d' | format(part.header.index(name)) %}
        and contains({{ cell }}, {{ name | literal }}) and trim({{ cell }}, ' ' || chr(65279)) = {{ name | literal }}
        {% else %}
        and false
        {% endfor %}
    then true
    when starts_with(f0, 'Total for ') or starts_with(f0, 'Subtotal') then true
    {% for i in shape.items %}
    when strlen(f{{ i }}) < 16 and regexp_full_match(f{{ i }}, {{ ('(?i)' ~ label) | literal }}) then true
    {% endfor %}
    -- The rest leave a cell empty that most rows fill.
    when false {% for i in shape.dense %} or coalesce(f{{ i }}, '') < '!' and coalesce(trim(f{{ i }}), '') = ''{% endfor %}

    then
        {% if shape.titles %}
        trim(f0) in ({{ shape.titles | map('literal') | join(', ') }}) or
        {% endif %}
        regexp_matches({{ cells(range([width, 12] | min), '¦') }}, {{ subtotal | literal }})
end;

{% if shape.is_grouped %}
-- A row with only its first cell filled is a heading, which holds for the rows below.
update {{ part.relation }} set _aside = {{ not_data }} where _aside is null and trim({{ cells(range(1, width)) }}) = '';

update {{ part.relation }} set f0 = heading
from (
    select rowid as position, last_value(if(trim({{ cells(range(1, width)) }}) = '', nullif(trim(f0), ''), null) ignore nulls)
        over (order by rowid) as heading
    from {{ part.relation }}
)
where rowid = position and _aside is null and trim(f0) = '';
{% endif %}
