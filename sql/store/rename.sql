-- Renames a segment in every run that has no other segment of that name.
update segments set name = $name, is_renamed = true
where segment_id = $segment_id and not exists (
    select 1
    from segments as other
    where other.run_id = segments.run_id
        and other.market is not distinct from segments.market
        and other.segment_id != segments.segment_id
        and lower(other.name) = lower($name)
)
