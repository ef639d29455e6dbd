-- How many rows repeat an earlier row of their file.
select count(*) - count(distinct hash(_line >> {{ bits }}, unpack(key_of(columns('^_c'))))) from raw where _aside is null
