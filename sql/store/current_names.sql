-- Gives current_customers the names that its segments have today.
update current_customers as member
set segment_name = segment.name
from current_segments as segment
where segment.segment_id = member.segment_id
    and segment.market is not distinct from member.market
    and member.segment_name is distinct from segment.name
