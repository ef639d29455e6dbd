-- Marks the rows of a text file or sheet that are empty, repeat the header or are a subtotal.
{% set width = part.header | length %}
alter table {{ part.relation }} add column _aside reason;

update {{ part.relation }} set _aside = {{ Reason.EMPTY | literal }}
where case
    when f0 >= 'A' and f0 < '[' or f0 >= '0' and f0 < ':' then false
    else regexp_full_match(concat({% for i in range(width) %}f{{ i }}, {% endfor %}{% for i in part.shape.spare %}f{{ i }}, {% endfor %}''), {{ blank | literal }})
end;

update {{ part.relation }} set _aside = {{ Reason.FURNITURE | literal }}
where _aside is null and (
    starts_with(f0, 'Total for ') or true
{% for name in part.header[:3] %}
    and {{ 'suffix(f%d, %s)' | format(loop.index0, name | literal) }}
    and trim(f{{ loop.index0 }}, ' ' || chr(65279)) = {{ name | literal }}
{% endfor %}
)
