-- Whether every value of a text column is a number, and none has the leading zero of a code.
{% from 'staging/cells' import is_empty, parsed %}
select count(*) = 0 from (
    select 1 from {{ source }}
    where _aside is null and (
        case when {{ parsed(column.ref, notation) }} is null then not {{ is_empty(column) }} end
        or {{ column.ref }} >= '00' and {{ column.ref }} < '0:'
    )
    limit 1
)
