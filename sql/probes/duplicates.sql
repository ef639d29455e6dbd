-- How many rows repeat an earlier row of their file.
select count(*) - count(distinct hash(_line >> {{ bits }}, *columns('^_c'))) from raw where _aside is null
