-- Whether two decimals are enough for every amount that counts.
select coalesce(bool_and(total % {{ 10 ** (digits - 2) }} = 0), true) from seen
