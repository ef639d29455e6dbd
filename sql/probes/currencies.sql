-- One row a currency of the money that counts, in each market.
select distinct {{ 'market' if has_market else 'null' }}, currency from lines
where reason is null and currency is not null
