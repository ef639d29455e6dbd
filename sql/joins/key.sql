{# A key as it is compared: 17850.0 is 17850, and an email has no case. #}
{% from 'staging/cells' import id %}
({{ id(column, form.is_float, form.usual) }}){{ '::varchar' if as_text }}
