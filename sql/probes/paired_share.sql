-- The share of rows whose order has every amount in pairs, as one does that was exported twice.
select coalesce(sum(if(is_paired, rows, 0)) / sum(rows), 0) from parcels {{ 'where not is_foreign' if grain.share }}
