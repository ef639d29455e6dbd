-- The largest amount of a line that counts, whatever its sign.
select max(abs(money)) from parsed_lines where reason is null
