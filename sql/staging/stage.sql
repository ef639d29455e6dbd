-- Copies rows into a table, in their order. Gives their number.
{% if exists | default(false) %}
insert into {{ table }}
{% else %}
create table {{ table }} as
{% endif %}
select {{ "coalesce(columns(*), '')" if fills_blanks | default(false) else '*' }} from {{ relation }}
