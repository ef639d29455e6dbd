-- Fails if the user's condition cannot run.
{% from 'staging/cells' import filtered %}
select count(_wanted) from {{ filtered('head', condition) }}
