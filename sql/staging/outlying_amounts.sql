-- Leaves out the lines at some positions, or those above an amount.
{% from 'staging/cells' import because %}
update lines set reason = {{ because(Reason.OUTLYING_AMOUNT) }}
where reason is null and {{ 'rowid in (%s)' | format(rows | join(', ')) if rows else 'abs(amount) > %r' | format(above) }}
