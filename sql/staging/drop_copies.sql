-- Leaves out the copies of whole orders. On a day that is there twice, an order with a line four
-- times keeps two.
{% from 'staging/cells' import because %}
update lines set reason = {{ because(Reason.REPEATED_ORDER) }}
where rowid in (
    {% if is_every_copy %}
    select position from copies where copy > 1
    {% else %}
    select position from copies
    left join (
        select unnest([{{ bulk | map('literal') | join(', ') }}]::date[]) as day, unnest({{ bulk.values() | list }}::bigint[]) as exports
    ) using (day)
    where copy > count / case
        when times % exports = 0 and times > exports + 1 then exports
        when exports is not null or kind in ({{ (kinds or ['']) | map('literal') | join(', ') }}) then times
        else 1
    end
    {% endif %}
)
