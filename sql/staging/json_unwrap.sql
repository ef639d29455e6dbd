-- Replaces one object by those in its list.
create or replace table {{ table }} as
select unnest(json_extract(json, {{ pointer | literal }})::json[]) as json from {{ table }}
