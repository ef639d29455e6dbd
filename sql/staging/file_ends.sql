-- The latest time in each file that is not in the future.
create or replace table file_ends as
select line >> {{ bits }} as file, max(ordered_at) as last_at from lines
where ordered_at < current_date + 1 group by all
