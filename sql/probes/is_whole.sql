-- Whether a column of numbers that came as text can become one of whole numbers.
select coalesce(bool_and(regexp_full_match({{ field }}, '-?\d{1,38}')), true) from {{ table }}
