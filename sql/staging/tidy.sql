-- Marks the rows of a text file or sheet that are empty, or are a header, title or subtotal.
{% from 'staging/cells' import because %}
{% from 'staging/row_rules' import cells, non_data %}
{% set shape, width = part.shape, part.header | length %}
alter table {{ part.relation }} add column _aside reason;

update {{ part.relation }} set _aside = marked.reason
from (select rowid as position, {{ non_data(part, patterns, Reason) }} as reason from {{ part.relation }}) as marked
where rowid = position and marked.reason is not null;

{% if shape.is_grouped %}
-- A row with only its first cell filled is a heading, which holds for the rows below.
update {{ part.relation }} set _aside = {{ because(Reason.NOT_DATA) }} where _aside is null and trim({{ cells(range(1, width)) }}) = '';

update {{ part.relation }} set f0 = heading
from (
    select rowid as position, last_value(if(trim({{ cells(range(1, width)) }}) = '', nullif(trim(f0), ''), null) ignore nulls)
        over (order by rowid) as heading
    from {{ part.relation }}
)
where rowid = position and _aside is null and trim(f0) = '';
{% endif %}
