{# The days from a cell's time to the as-of date. Null for a later time, and for the dates that
   programs write for "never". Infinite, and so unreadable, if the cell holds no time. #}
{% from 'staging/cells' import is_empty %}
case
    when {{ is_empty(column) }} or regexp_matches({{ column.ref }}::varchar, '^(0000-00-00|0$)') then null
    when {{ time }} is null then 'infinity'::double
    when {{ time }}::date between date '1970-01-02' and getvariable('as_of')
    then getvariable('as_of') - {{ time }}::date
end
