-- The names of a query's columns, with `names` their types, and with `types` too its rows.
-- In Postgres's dialect.
{% set source %}
(
{{ query }}
) as source {{ '(f%s)' | format(range(names | length) | join(', f')) if names }}
{% endset %}
{% if not names %}
select * from {{ source }} limit 0
{% elif not types %}
select {% for _ in names %}pg_typeof(f{{ loop.index0 }})::text as type_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}

from (select 1) as one left join (select * from {{ source }} limit 0) as no_rows on true
{% else %}
{# The driver hands over money as whole cents, and uuids, enums and the like as raw bytes. #}
{% set native = 'boolean,smallint,integer,bigint,real,double precision,date,timestamp without time zone,timestamp with time zone' %}
select
    {% for type in types %}
    {% if type.startswith(('date', 'timestamp')) and type in native.split(',') %}
    {# The driver fails on infinity, which stands for "never". #}
    case when isfinite(f{{ loop.index0 }}) then f{{ loop.index0 }} end as f{{ loop.index0 }}{{ ',' if not loop.last }}
    {% else %}
    f{{ loop.index0 }}{{ '::numeric' if type == 'money' }}{{ '::text' if type not in native.split(',') }}{{ ',' if not loop.last }}
    {% endif %}
    {% endfor %}
from {{ source }}
{% endif %}
