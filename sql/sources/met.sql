-- The values of a column of `parcels`.
select distinct {{ column }} from parcels where {{ column }} is not null
